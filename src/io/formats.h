// What each format's file gives to the table in formats.c.
//
// Readers report "cause; remedy" and leave naming the file to their caller.
#ifndef OPR_IO_FORMATS_H
#define OPR_IO_FORMATS_H

#include <opalray/io.h>

#include "io/common/input.h"

// Whether the content of the input marks it as this format.
typedef bool opr_sniff_fn(const opr_input *input);

// Fills in `header`, reader included. Once `release` is set the caller runs it, even on failure.
typedef opr_status opr_open_fn(const opr_input *input, const opr_open_params *params,
                               opr_volume_params *header, opr_error *err);

// Parses a whole file, whose bytes it may overwrite. UTF-16 text is already converted to UTF-8.
struct opr_mesh_builder;
typedef opr_status opr_mesh_fn(char *bytes, size_t size, struct opr_mesh_builder *mesh,
                               opr_error *err);

// The same for a format that reads its file by itself.
typedef opr_status opr_surface_fn(const opr_input *input, struct opr_mesh_builder *mesh,
                                  opr_error *err);

// `text` is the whole file.
typedef opr_status opr_transfer_fn(opr_text text, const opr_volume *volume, int channel,
                                   opr_transfer **out, opr_error *err);

opr_sniff_fn opr_nrrd_sniff, opr_nifti_sniff, opr_metaimage_sniff, opr_tiff_sniff, opr_png_sniff;
opr_open_fn opr_nrrd_open, opr_nifti_open, opr_metaimage_open, opr_tiff_open, opr_png_open;

opr_sniff_fn opr_dicom_sniff, opr_mrc_sniff, opr_npy_sniff, opr_dat_sniff, opr_zarr_sniff;
opr_open_fn opr_dicom_open, opr_vtk_open, opr_mrc_open, opr_npy_open, opr_dat_open, opr_zarr_open;

opr_sniff_fn opr_npz_sniff, opr_hdf5_sniff, opr_netcdf_sniff, opr_xdmf_sniff;
opr_open_fn opr_npz_open, opr_arrays_open, opr_xdmf_open, opr_mgh_open;

opr_sniff_fn opr_vtk_is_legacy, opr_vtk_is_legacy_surface, opr_vtk_is_xml, opr_vtk_is_xml_surface;
opr_surface_fn opr_vtk_read_surface, opr_gifti_read;

opr_sniff_fn opr_pvd_sniff;
opr_open_fn opr_pvd_open, opr_series_open;

// Whether a folder is best read as this format.
opr_sniff_fn opr_zarr_fills, opr_dicom_fills, opr_series_fills, opr_tiff_fills;
// Whether a folder holds at least one DICOM file.
opr_sniff_fn opr_dicom_is_among;

// Raw files have no content to go by, only a size and type in their name.
opr_sniff_fn opr_raw_is_named;
opr_open_fn opr_raw_open;

opr_sniff_fn opr_stl_sniff, opr_obj_sniff, opr_ply_sniff, opr_gltf_sniff, opr_gifti_sniff,
    opr_freesurfer_sniff;
opr_mesh_fn opr_stl_parse, opr_obj_parse, opr_ply_parse, opr_gltf_parse, opr_freesurfer_parse;
// The title of a binary STL is arbitrary bytes, and may start with a byte-order mark.
opr_sniff_fn opr_stl_is_binary;

opr_sniff_fn opr_vp_sniff, opr_vp_json_sniff, opr_paraview_sniff, opr_clut_sniff,
    opr_color_image_sniff;
opr_transfer_fn opr_vp_read, opr_vp_json_read, opr_paraview_read, opr_clut_read,
    opr_color_image_read;

opr_status opr_check_call(const char *function, const char *path, const void *out, opr_error *err);

// The reader of the format that the input has, or that the parameters ask for.
opr_status opr_find_volume_reader(const opr_input *input, const opr_open_params *params,
                                  opr_open_fn **out, opr_error *err);

// Whether its extension is that of a whole volume, and not of slices or of a list of files.
bool opr_is_named_as_volume(const char *path);

// Fails for a file that is recognisably of a format not built in. Its name counts `by_name`.
opr_status opr_refuse_foreign(const opr_input *input, bool by_name, opr_error *err);

// Lists the PNG files of a folder in no order, or says what the folder holds instead.
opr_status opr_folder_list_slices(const opr_input *folder, opr_paths *slices, opr_error *err);

// Lists the files that opr_png_open() reads, in order.
opr_status opr_png_find_slices(const opr_input *input, const opr_open_params *params,
                               opr_paths *slices, opr_error *err);

// Whether `series` is a volume header's, which names one DICOM series exactly. It may be NULL.
bool opr_dicom_is_identity(const char *series);

static inline bool opr_asks_for_raw(const opr_open_params *params)
{
    return params->raw_type || params->raw_size[0] || params->raw_size[1] || params->raw_size[2];
}

#endif
