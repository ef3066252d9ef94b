// Formats that are recognised only so that the message can name what converts them.
#include "io/common/archive.h"
#include "io/formats.h"

#include <unistd.h>

#define BIO_FORMATS "convert it to OME-TIFF with Bio-Formats' bfconvert"

// Philips' .REC has no mark, and MRC files use that extension too.
static bool has_par_file(const opr_input *input)
{
    char path[4096];
    const int stem = (int)strlen(input->path) - (int)strlen("rec");
    const bool is_upper = stem > 0 && input->path[stem] == 'R';
    snprintf(path, sizeof path, "%.*s%s", stem, input->path, is_upper ? "PAR" : "par");
    return opr_has_extension(input->path, ".rec") && access(path, F_OK) == 0;
}

static opr_status refuse(const char *name, const char *remedy, opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "is %s, which is not supported; %s", name, remedy);
}

opr_status opr_refuse_foreign(const opr_input *input, bool by_name, opr_error *err)
{
    static const struct {
        const char *name, *mark, *extensions, *remedy;
    } foreign[] = {
        {"a Git LFS pointer", "version https://git-lfs", "", "fetch the data with git lfs pull"},
        {"a Zeiss CZI file", "ZISRAWFILE", ".czi", BIO_FORMATS},
        {"a Nikon ND2 file", "\xDA\xCE\xBE\x0A", ".nd2", BIO_FORMATS},
        {"a Leica LIF file", NULL, ".lif", BIO_FORMATS},
        {"a MINC file", NULL, ".mnc .mnc.gz", "convert it to NIfTI with mnc2nii"},
        {"Philips PAR/REC", "# === DATA DESCRIPTION FILE", ".par",
         "convert it to NIfTI with dcm2niix"},
        {"an AFNI data set", NULL, ".head .brik .brik.gz", "convert it with 3dAFNItoNIFTI"},
        {"a GRIB file", "GRIB", ".grib .grib2 .grb", "convert it to NetCDF with grib_to_netcdf"},
        {"an unstructured grid", "$MeshFormat", ".exo .ex2 .cgns .foam .msh", OPR_RESAMPLE},
    };
    for (size_t i = 0; i < OPR_COUNT(foreign); i++)
        if ((foreign[i].mark && !memcmp(input->head, foreign[i].mark, strlen(foreign[i].mark))) ||
            (by_name && opr_has_extension(input->path, foreign[i].extensions)))
            return refuse(foreign[i].name, foreign[i].remedy, err);
    if (by_name && has_par_file(input))
        return refuse("Philips PAR/REC", "convert it to NIfTI with dcm2niix", err);
    if (by_name && opr_is_zip(input->head))
        return refuse("a ZIP archive of neither Zarr nor NumPy", "unpack it first", err);
    return OPR_OK;
}
