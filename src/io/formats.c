// The table of formats, and the public functions that choose from it.
#include "io/formats.h"

#include "io/mesh/mesh.h"

enum { MAX_TRANSFER_BYTES = 256 << 20 };

typedef struct format {
    opr_format about;
    opr_sniff_fn *sniff;
    opr_open_fn *open_volume;
    opr_sniff_fn *fills_folder;
    opr_mesh_fn *parse_mesh;
    opr_surface_fn *read_mesh; // in place of that
    opr_transfer_fn *read_transfer;
    opr_sniff_fn *is_binary; // for a format whose binary files may start like UTF-16 text
} format;

#define VOLUME(name, extensions, missing)                                                          \
    {                                                                                              \
        name, extensions, OPR_FILE_VOLUME, missing                                                 \
    }
#define MESH(name, extensions, missing)                                                            \
    {                                                                                              \
        name, extensions, OPR_FILE_MESH, missing                                                   \
    }
#define TRANSFER(name, extensions)                                                                 \
    {                                                                                              \
        name, extensions, OPR_FILE_TRANSFER, NULL                                                  \
    }

static bool is_legacy_grid(const opr_input *input)
{
    return opr_vtk_is_legacy(input) && !opr_vtk_is_legacy_surface(input);
}

static bool is_xml_grid(const opr_input *input)
{
    return opr_vtk_is_xml(input) && !opr_vtk_is_xml_surface(input);
}

static bool is_vtk_surface(const opr_input *input)
{
    return opr_vtk_is_legacy_surface(input) || opr_vtk_is_xml_surface(input);
}

// Formats are tried in this order, so those with the most reliable signatures come first. CMake
// defines OPR_*_MISSING as the packages that an optional format lacks, or as NULL.
enum { DICOM = 1, SERIES, TIFF = 15, PNG = 17, RAW = 19 };

// clang-format off
static const format formats[] = {
    {VOLUME("OME-Zarr", ".zarr", OPR_ZARR_MISSING), opr_zarr_sniff, .open_volume = opr_zarr_open,
     .fills_folder = opr_zarr_fills},
    [DICOM] = {VOLUME("DICOM", ".dcm .dicom .ima", OPR_DICOM_MISSING), opr_dicom_sniff,
     .open_volume = opr_dicom_open, .fills_folder = opr_dicom_fills},
    [SERIES] = {VOLUME("Numbered volumes", "", NULL), .open_volume = opr_series_open,
     .fills_folder = opr_series_fills},
    {VOLUME("ParaView collection", ".pvd", NULL), opr_pvd_sniff, .open_volume = opr_pvd_open},
    {VOLUME("NRRD", ".nrrd .nhdr", NULL), opr_nrrd_sniff, .open_volume = opr_nrrd_open},
    {VOLUME("NumPy", ".npy", NULL), opr_npy_sniff, .open_volume = opr_npy_open},
    {VOLUME("NumPy archive", ".npz", NULL), opr_npz_sniff, .open_volume = opr_npz_open},
    {VOLUME("HDF5", ".h5 .hdf5 .hdf .he5 .nc4 .vtkhdf", OPR_HDF5_MISSING), opr_hdf5_sniff,
     .open_volume = opr_arrays_open},
    {VOLUME("NetCDF", ".nc .cdf", OPR_NETCDF_MISSING), opr_netcdf_sniff,
     .open_volume = opr_arrays_open},
    {VOLUME("XDMF", ".xdmf .xmf", NULL), opr_xdmf_sniff, .open_volume = opr_xdmf_open},
    {VOLUME("MGH", ".mgh .mgz .mgh.gz", NULL), .open_volume = opr_mgh_open},
    {VOLUME("Legacy VTK", ".vtk", NULL), is_legacy_grid, .open_volume = opr_vtk_open},
    {VOLUME("VTK image", ".vti .vtr .pvti .pvtr", NULL), is_xml_grid, .open_volume = opr_vtk_open},
    {VOLUME("NIfTI", ".nii .nii.gz .hdr .hdr.gz .img .img.gz", NULL), opr_nifti_sniff,
     .open_volume = opr_nifti_open},
    {VOLUME("MetaImage", ".mha .mhd", NULL), opr_metaimage_sniff,
     .open_volume = opr_metaimage_open},
    [TIFF] = {VOLUME("TIFF", ".tif .tiff .btf .tf8", NULL), opr_tiff_sniff, .open_volume = opr_tiff_open,
     .fills_folder = opr_tiff_fills},
    {VOLUME("MRC", ".mrc .map .ccp4 .rec .st .mrcs .mrc.gz .map.gz", NULL), opr_mrc_sniff,
     .open_volume = opr_mrc_open},
    [PNG] = {VOLUME("PNG slices", ".png", NULL), opr_png_sniff, .open_volume = opr_png_open},
    {VOLUME("Raw with a header", ".dat", NULL), opr_dat_sniff, .open_volume = opr_dat_open},
    [RAW] = {VOLUME("Raw", ".raw .raw.gz", NULL), .open_volume = opr_raw_open},

    {MESH("glTF", ".gltf .glb", NULL), opr_gltf_sniff, .parse_mesh = opr_gltf_parse},
    {MESH("VTK surface", ".vtp .pvtp", NULL), is_vtk_surface, .read_mesh = opr_vtk_read_surface},
    {MESH("GIFTI", ".gii .gii.gz", NULL), opr_gifti_sniff, .read_mesh = opr_gifti_read},
    {MESH("FreeSurfer surface", ".pial .white .inflated", NULL), opr_freesurfer_sniff,
     .parse_mesh = opr_freesurfer_parse},
    {MESH("PLY", ".ply", NULL), opr_ply_sniff, .parse_mesh = opr_ply_parse},
    {MESH("STL", ".stl", NULL), opr_stl_sniff, .parse_mesh = opr_stl_parse,
     .is_binary = opr_stl_is_binary},
    {MESH("OBJ", ".obj", NULL), opr_obj_sniff, .parse_mesh = opr_obj_parse},

    {TRANSFER("Slicer volume property JSON", ".vp.json"), opr_vp_json_sniff,
     .read_transfer = opr_vp_json_read},
    {TRANSFER("ParaView colour map", ".json"), opr_paraview_sniff,
     .read_transfer = opr_paraview_read},
    {TRANSFER("MRIcroGL colour table", ".clut"), opr_clut_sniff, .read_transfer = opr_clut_read},
    {TRANSFER("Slicer volume property", ".vp"), opr_vp_sniff, .read_transfer = opr_vp_read},
    {TRANSFER("Colour-map image", ".png .jpg .jpeg .bmp"), opr_color_image_sniff,
     .read_transfer = opr_color_image_read},
};
// clang-format on

const opr_format *opr_format_at(size_t index)
{
    return index < OPR_COUNT(formats) ? &formats[index].about : NULL;
}

// ---- Recognition ----

// A PNG may be a slice or a colour map, so the kind that the caller needs is tried first.
static const format *find_by_content(const opr_input *input, opr_file_kind kind)
{
    for (int any = 0; any < 2; any++)
        for (const format *f = formats; f < formats + OPR_COUNT(formats); f++)
            if ((any || f->about.kind == kind) && f->sniff && f->sniff(input))
                return f;
    return NULL;
}

static const format *find_for_folder(const opr_input *folder)
{
    for (const format *f = formats; f < formats + OPR_COUNT(formats); f++)
        if (f->fills_folder && !(folder->pattern && f == formats) && f->fills_folder(folder))
            return f;
    return &formats[PNG];
}

static const format *find_by_name(const opr_input *input)
{
    for (size_t i = 0; i < OPR_COUNT(formats); i++)
        if (opr_has_extension(input->name, formats[i].about.extensions))
            return &formats[i];
    return opr_raw_is_named(input) ? &formats[RAW] : NULL;
}

// `kind` limits the formats that the message suggests; 0 means all.
static opr_status fail_unknown(opr_file_kind kind, opr_error *err)
{
    char names[512] = "";
    for (size_t i = 0, used = 0; i < OPR_COUNT(formats) && used < sizeof names; i++)
        if (i != SERIES && (!kind || formats[i].about.kind == kind))
            used += (size_t)snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "",
                                     formats[i].about.name);
    return OPR_FAIL(err, OPR_ERR_FORMAT, "is of an unknown format; convert it to one of: %s",
                    names);
}

// `kind` is what the caller needs, or 0 for any.
static opr_status find_format(const opr_input *input, opr_file_kind kind, const format **out,
                              opr_error *err)
{
    static const char *const kinds[] = {[OPR_FILE_VOLUME] = "a volume",
                                        [OPR_FILE_MESH] = "a mesh",
                                        [OPR_FILE_TRANSFER] = "a transfer function"};
    if (input->folder && kind && kind != OPR_FILE_VOLUME)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "is a folder, not %s; name a file in it", kinds[kind]);
    if (input->folder) {
        *out = find_for_folder(input);
        return OPR_OK;
    }
    OPR_TRY(opr_refuse_foreign(input, false, err));
    *out = find_by_content(input, kind);
    if (!*out) {
        OPR_TRY(opr_refuse_foreign(input, true, err));
        *out = find_by_name(input);
    }
    if (!*out)
        return fail_unknown(kind, err);
    const opr_format *about = &(*out)->about;
    if (kind && about->kind != kind)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "is %s (%s), not %s; load it as %s",
                        kinds[about->kind], about->name, kinds[kind], kinds[about->kind]);
    return OPR_OK;
}

static opr_status check_built_in(const format *found, opr_error *err)
{
    if (!found->about.missing)
        return OPR_OK;
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                    "is %s, which this build cannot read; install %s and build Opalray again",
                    found->about.name, found->about.missing);
}

opr_status opr_check_call(const char *function, const char *path, const void *out, opr_error *err)
{
    if (!path || !out)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "%s: `path` or `out` is NULL", function);
    if (!*path)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the file name is empty; name a file");
    return OPR_OK;
}

static opr_status identify(const opr_input *input, const opr_format **out, opr_error *err)
{
    const format *found = NULL;
    opr_paths slices = {0};
    opr_status status = find_format(input, 0, &found, err);
    if (status == OPR_OK && input->folder && found == &formats[PNG])
        status = opr_folder_list_slices(input, &slices, err);
    opr_paths_free(&slices);
    if (status == OPR_OK)
        *out = &found->about;
    return status;
}

opr_status opr_file_identify(const char *path, const opr_format **out, opr_error *err)
{
    if (out)
        *out = NULL;
    OPR_TRY(opr_check_call(__func__, path, out, err));
    opr_input input;
    opr_status status = opr_input_open(path, &(opr_log){0}, &input, err);
    if (status == OPR_OK)
        status = identify(&input, out, err);
    opr_input_close(&input);
    return opr_blame(path, opr_restate(status, OPR_ERR_UNSUPPORTED, OPR_ERR_FORMAT, err), err);
}

// ---- Volumes ----

opr_status opr_find_volume_reader(const opr_input *input, const opr_open_params *params,
                                  opr_open_fn **out, opr_error *err)
{
    const format *found = &formats[input->folder ? SERIES : RAW];
    if (opr_dicom_is_identity(params->series)) // even if other files now fill the folder
        found = &formats[DICOM];
    else if (!opr_asks_for_raw(params))
        OPR_TRY(find_format(input, OPR_FILE_VOLUME, &found, err));
    // PNG slices have no series, so a request for a series must mean the DICOM files in the same
    // folder.
    if (found == &formats[PNG] && input->folder && params->series && opr_dicom_is_among(input))
        found = &formats[DICOM];
    *out = found->open_volume;
    return check_built_in(found, err);
}

bool opr_is_named_as_volume(const char *path)
{
    for (const format *f = formats; f < formats + OPR_COUNT(formats); f++)
        if (f->open_volume && f->open_volume != opr_pvd_open && f != &formats[DICOM] &&
            f != &formats[TIFF] && f != &formats[PNG] &&
            opr_has_extension(path, f->about.extensions))
            return true;
    return false;
}

opr_status opr_png_slices_list(const char *folder, void (*found)(void *user, const char *path),
                               void *user, opr_error *err)
{
    if (!folder || !found)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_png_slices_list: `folder` or `found` is NULL");
    opr_input input;
    opr_paths slices = {0};
    opr_status status = opr_input_open(folder, &(opr_log){0}, &input, err);
    if (status == OPR_OK && input.folder && find_for_folder(&input) == &formats[PNG])
        // Format 1 takes the same slices, and refuses fewer folders.
        status = opr_png_find_slices(&input, &(opr_open_params){.scene_format = 1}, &slices, err);
    for (size_t i = 0; status == OPR_OK && i < slices.count; i++)
        found(user, slices.items[i]);
    opr_paths_free(&slices);
    opr_input_close(&input);
    return opr_blame(folder, status, err);
}

// ---- Meshes and transfer functions ----

typedef struct whole_file {
    const format *format;
    char *bytes;
    opr_text contents; // within `bytes`
} whole_file;

static opr_status read_whole(const opr_input *input, opr_file_kind kind, whole_file *file,
                             opr_error *err)
{
    const size_t size = input->file.size;
    if (kind == OPR_FILE_TRANSFER && size > MAX_TRANSFER_BYTES)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "is too large for a transfer function" OPR_AGAIN);
    if (!file->format->is_binary || !file->format->is_binary(input))
        return opr_file_load_text(&input->file, size, &file->bytes, &file->contents, err);
    OPR_TRY(opr_file_load(&input->file, size, &file->bytes, err));
    file->contents = (opr_text){file->bytes, file->bytes + size, file->bytes};
    return OPR_OK;
}

// After success, the caller frees the bytes.
static opr_status load_whole(const char *path, opr_file_kind kind, whole_file *file, opr_error *err)
{
    *file = (whole_file){0};
    opr_input input;
    opr_status status = opr_input_open(path, &(opr_log){0}, &input, err);
    if (status == OPR_OK)
        status = find_format(&input, kind, &file->format, err);
    if (status == OPR_OK)
        status = read_whole(&input, kind, file, err);
    opr_input_close(&input);
    if (status != OPR_OK)
        free(file->bytes);
    return status;
}

static opr_status build_mesh(const opr_input *input, opr_mesh_builder *builder, opr_error *err)
{
    whole_file file = {0};
    OPR_TRY(find_format(input, OPR_FILE_MESH, &file.format, err));
    if (file.format->read_mesh)
        return file.format->read_mesh(input, builder, err);
    opr_status status = read_whole(input, OPR_FILE_MESH, &file, err);
    if (status == OPR_OK)
        status = file.format->parse_mesh(file.bytes, (size_t)(file.contents.end - file.bytes),
                                         builder, err);
    free(file.bytes);
    return status;
}

static opr_status load_mesh(const char *path, const opr_mesh_params *theirs, opr_mesh **out,
                            opr_error *err)
{
    opr_mesh_params params = {0};
    if (theirs)
        OPR_TRY(OPR_STRUCT_IN(opr_mesh_params, &params, theirs, err));
    OPR_TRY(opr_mesh_check_params(&params, err));
    opr_mesh_builder builder = {.path = path, .log = params.log, .progress = params.progress};
    opr_input input;
    opr_status status = opr_input_open(path, &(opr_log){0}, &input, err);
    if (status == OPR_OK)
        status = build_mesh(&input, &builder, err);
    opr_input_close(&input);
    if (status == OPR_OK)
        status = opr_mesh_finish(&builder, &params, out, err);
    if (status == OPR_OK && builder.tagged && builder.tagged != (*out)->file_space)
        opr_mesh_note(&builder, "its SPACE tag is overridden by the space that was asked for");
    opr_mesh_builder_free(&builder);
    return status;
}

opr_status opr_mesh_load(const char *path, const opr_mesh_params *params, opr_mesh **out,
                         opr_error *err)
{
    if (out)
        *out = NULL;
    OPR_TRY(opr_check_call(__func__, path, out, err));
    return opr_blame(path, load_mesh(path, params, out, err), err);
}

opr_status opr_transfer_load(const char *path, const opr_volume *volume, int channel,
                             opr_transfer **out, opr_error *err)
{
    if (out)
        *out = NULL;
    OPR_TRY(opr_check_call(__func__, path, out, err));
    whole_file file;
    OPR_TRY(opr_blame(path, load_whole(path, OPR_FILE_TRANSFER, &file, err), err));
    const opr_status status = file.format->read_transfer(file.contents, volume, channel, out, err);
    free(file.bytes);
    return opr_blame(path, status, err);
}
