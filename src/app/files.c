#include "app/files.h"

#include "util/common.h"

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
                        .progress = heard.progress);
    for (int axis = 0; axis < 3; axis++) {
        params->spacing_mm[axis] = file->spacing_mm[axis];
        params->raw_size[axis] = file->raw_size[axis];
    }
    return opr_volume_open(file->path, params, out, err);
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
