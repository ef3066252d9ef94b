// A Zarr store is a folder, known by the names of its metadata files.
#include "io/formats.h"

#include <limits.h>
#include <unistd.h>

static const char *const names[] = {"zarr.json", ".zarray", ".zgroup", ".zattrs", ".zmetadata"};

bool opr_zarr_sniff(const opr_input *input)
{
    for (size_t i = 0; i < OPR_COUNT(names); i++)
        if (!strcmp(opr_base_name(input->path), names[i]))
            return true;
    return false;
}

bool opr_zarr_fills(const opr_input *input)
{
    for (size_t i = 0; i < OPR_COUNT(names); i++) {
        char path[PATH_MAX + 16];
        snprintf(path, sizeof path, "%s/%s", input->path, names[i]);
        if (access(path, F_OK) == 0)
            return true;
    }
    return opr_has_extension(input->path, ".zarr");
}
