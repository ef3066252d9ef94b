// Formats that are recognised only so that the message can name them, and what folders hold.
#include "io/formats.h"

#include <dirent.h>
#include <errno.h>

#define DICOM_REMEDY "convert the series to NIfTI or NRRD, for example with dcm2niix or 3D Slicer"

static bool is_dicom(const opr_input *input)
{
    return !memcmp(input->head + 128, "DICM", 4);
}

opr_status opr_refuse_foreign(const opr_input *input, opr_error *err)
{
    static const struct {
        const char *name, *mark;
        size_t offset;
        const char *remedy;
    } foreign[] = {
        {"DICOM", "DICM", 128, DICOM_REMEDY},
        {"legacy VTK", "# vtk DataFile", 0, "save it as MetaImage or PLY with ParaView"},
        {"MRC", "MAP ", 208, "convert it to NRRD or a TIFF stack"},
        {"NumPy", "\x93NUMPY", 0, "write it with tofile() as name_XxYxZ_TYPE.raw"},
        {"glTF", "glTF\x02", 0, "export it as PLY, STL or OBJ"},
        {"a ZIP archive", "PK\x03\x04", 0, "unpack it first"},
        {"a Git LFS pointer", "version https://git-lfs", 0, "fetch the data with git lfs pull"},
    };
    for (size_t i = 0; i < OPR_COUNT(foreign); i++)
        if (!memcmp(input->head + foreign[i].offset, foreign[i].mark, strlen(foreign[i].mark)))
            return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "is %s, which is not supported; %s",
                            foreign[i].name, foreign[i].remedy);
    // Old DICOM files lack the preamble and start with a tag of group 2 or 8.
    const uint64_t group = opr_unpack(input->head, 2, false);
    if ((group == 2 || group == 8) && opr_has_extension(input->name, ".dcm .dicom .ima"))
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "is DICOM, which is not supported; " DICOM_REMEDY);
    return OPR_OK;
}

typedef struct census {
    size_t dicom, tiff;
} census;

static opr_status sort_entry(const char *path, opr_paths *slices, census *others, opr_error *err)
{
    opr_input entry;
    const bool readable = opr_input_open(path, &(opr_log){0}, &entry, NULL) == OPR_OK;
    // A broken file that is named like a slice is listed, to fail later and not leave a gap.
    const bool png = !entry.folder && (opr_png_sniff(&entry) || opr_has_extension(path, ".png"));
    if (readable && !png) {
        const bool dicom = is_dicom(&entry) || opr_has_extension(path, ".dcm");
        others->dicom += dicom;
        others->tiff += !dicom && opr_tiff_sniff(&entry);
    }
    opr_input_close(&entry);
    return png ? opr_paths_add(slices, "", opr_text_string(path), err) : OPR_OK;
}

static opr_status sort_entries(const opr_input *folder, opr_paths *slices, census *others,
                               opr_error *err)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder->path, &entries, NULL, NULL);
    const int number = errno;
    if (count < 0)
        return OPR_FAIL(err, OPR_ERR_IO, "cannot list the folder (%s); check its permissions",
                        opr_errno_text(number));
    opr_status status = OPR_OK;
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX + NAME_MAX + 2];
        snprintf(path, sizeof path, "%s/%s", folder->path, entries[i]->d_name);
        if (status == OPR_OK && entries[i]->d_name[0] != '.')
            status = sort_entry(path, slices, others, err);
        free(entries[i]);
    }
    free(entries);
    return status;
}

opr_status opr_folder_list_slices(const opr_input *folder, opr_paths *slices, opr_error *err)
{
    census others = {0};
    OPR_TRY(sort_entries(folder, slices, &others, err));
    // A preview picture does not make a folder of something else a folder of PNG slices.
    if (others.dicom > slices->count || (others.dicom && slices->count == 1))
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "holds DICOM files, which are not supported; " DICOM_REMEDY);
    if (others.tiff > slices->count)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "is a folder of TIFF files, which is not supported; name one stack in it, "
                        "or join the slices into one TIFF, for example with Fiji or tiffcp");
    if (!slices->count)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "is a folder without PNG slices; name a volume file or a folder of slices");
    return OPR_OK;
}
