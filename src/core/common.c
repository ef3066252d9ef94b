// Version, errors, and voxel types.
#include "base/common.h"

#include <opalray/volume.h>

const char *opr_version(void)
{
    return OPR_VERSION;
}

const char *opr_status_name(opr_status status)
{
    static const char *const names[] = {"OPR_OK",         "OPR_ERR_ARGUMENT", "OPR_ERR_IO",
                                        "OPR_ERR_FORMAT", "OPR_ERR_MEMORY",   "OPR_ERR_UNSUPPORTED",
                                        "OPR_ERR_DEVICE", "OPR_ERR_CANCELLED"};
    return (size_t)status < OPR_COUNT(names) ? names[status] : NULL;
}

opr_status opr_fail(opr_error *err, opr_status status, const char *format, ...)
{
    if (!err)
        return status;
    opr_error result = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.message, sizeof result.message, format, arguments);
    va_end(arguments);
    // File names and header fields may hold line breaks or terminal escapes.
    for (char *c = result.message; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f)
            *c = ' ';
    *err = result;
    return status;
}

static const struct {
    const char *name;
    size_t size;
} types[] = {
    [OPR_U8] = {"uint8", 1},    [OPR_I16] = {"int16", 2}, [OPR_U16] = {"uint16", 2},
    [OPR_F32] = {"float32", 4}, [OPR_I8] = {"int8", 1},   [OPR_I32] = {"int32", 4},
    [OPR_U32] = {"uint32", 4},  [OPR_I64] = {"int64", 8}, [OPR_U64] = {"uint64", 8},
    [OPR_F64] = {"float64", 8},
};

size_t opr_type_size(opr_type type)
{
    return (size_t)type < OPR_COUNT(types) ? types[type].size : 0;
}

const char *opr_type_name(opr_type type)
{
    return (size_t)type < OPR_COUNT(types) ? types[type].name : NULL;
}
