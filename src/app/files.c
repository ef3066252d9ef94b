#include "app/files.h"

#include "app/cluster/cluster.h"
#include "base/common.h"

static uint64_t budget_each;

void files_share_budget(const settings *given)
{
    uint64_t count = 0;
    for (int i = 0; i < given->file_count; i++)
        count += given->files[i].labels.source.file ? 2 : 1;
    budget_each = settings_budget(given) / (count ? count : 1);
}

static void note_cost(const char *path, const opr_volume_params *header, const opr_log *log)
{
    static const char remedy[] =
        "raw NRRD, NIfTI or MetaImage, or OME-Zarr, is read block by block";
    const double bytes = (double)header->size[0] * (double)header->size[1] *
                         (double)header->size[2] * (double)opr_type_size(header->type);
    if (header->sequential && header->streamed && !header->team)
        opr_note(log, "%s exceeds the free memory, and parts of it may be decoded many times; %s",
                 path, remedy);
    else if (!header->streamed && budget_each && bytes > (double)budget_each)
        opr_note(log, "%s is held whole in host memory, over the budget; %s", path, remedy);
}

opr_status identify_file(const volume_settings *file, opr_file_kind *kind, opr_error *err)
{
    const opr_format *format = NULL;
    if (!file->raw_size[0] && !file->raw_type)
        OPR_TRY(opr_file_identify(file->path, &format, err));
    *kind = format ? format->kind : OPR_FILE_VOLUME;
    return OPR_OK;
}

opr_status open_volume(const volume_settings *file, listener heard, opr_volume **out,
                       opr_error *err)
{
    opr_open_params *params =
        opr_open_params(.raw_offset = file->raw_offset, .raw_type = (opr_type)file->raw_type,
                        .raw_big_endian = file->raw_big_endian, .log = heard.log,
                        .series = file->series, .array = file->array, .level = file->level,
                        .progress = heard.progress, .memory_budget = budget_each,
                        .team = cluster_team());
    for (int axis = 0; axis < 3; axis++) {
        params->spacing_mm[axis] = file->spacing_mm[axis];
        params->raw_size[axis] = file->raw_size[axis];
    }
    OPR_TRY(opr_volume_open(file->path, params, out, err));
    note_cost(file->path, opr_volume_header(*out), &heard.log);
    return OPR_OK;
}

opr_status open_mesh(const mesh_settings *file, listener heard, opr_mesh **out, opr_error *err)
{
    opr_mesh_params *params = opr_mesh_params(.log = heard.log, .space = (opr_space)file->space,
                                              .unit_mm = file->scale, .progress = heard.progress);
    memcpy(params->transform, file->transform.matrix, sizeof params->transform);
    if (file->transform.file)
        OPR_TRY(opr_transform_load(file->transform.file, params->transform, err));
    return opr_mesh_load(file->path, params, out, err);
}
