// A Zarr store is a folder or a ZIP archive, known by the names of its metadata files.
#include "io/formats.h"
#include "io/volume/zarr/store.h"

#include <limits.h>
#include <unistd.h>

// A damaged archive counts by its name, so that the message tells of the damage.
static bool holds_store(const opr_input *input)
{
    opr_archive *archive = NULL;
    const bool holds = opr_archive_open(input->path, &archive, NULL) == OPR_OK
                           ? opr_zarr_find_root(archive) != NULL
                           : opr_has_extension(input->path, ".zarr.zip .ozx");
    opr_archive_close(&archive);
    return holds;
}

bool opr_zarr_sniff(const opr_input *input)
{
    if (opr_is_zip(input->head))
        return holds_store(input);
    return opr_zarr_is_metadata(opr_base_name(input->path));
}

bool opr_zarr_fills(const opr_input *input)
{
    for (size_t i = 0; i < OPR_COUNT(opr_zarr_metadata_names); i++) {
        char path[PATH_MAX + 16];
        snprintf(path, sizeof path, "%s/%s", input->path, opr_zarr_metadata_names[i]);
        if (access(path, F_OK) == 0)
            return true;
    }
    return opr_has_extension(input->path, ".zarr");
}
