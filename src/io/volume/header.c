#include "io/volume/header.h"

#include "base/vector.h"

#include <inttypes.h>
#include <math.h>

opr_status opr_header_set_reader(opr_volume_params *header, opr_read_fn read,
                                 void (*release)(void *user), size_t size, opr_error *err)
{
    header->user = calloc(1, size);
    if (!header->user)
        return opr_fail_memory(err, size, "reading");
    header->read = read;
    header->sequential = true; // formats with random access clear this
    header->release = release;
    return OPR_OK;
}

opr_status opr_header_set_shape(opr_volume_params *header, const int64_t shape[5], opr_error *err)
{
    static const char *const names[] = {"voxels along x", "voxels along y", "voxels along z",
                                        "channels", "frames"};
    int64_t bytes = (int64_t)opr_type_size(header->type);
    for (int axis = 0; axis < 5; axis++) {
        if (shape[axis] < 1 || shape[axis] > OPR_MAX_COUNT)
            return OPR_FAIL(err, OPR_ERR_FORMAT,
                            "claims %" PRId64 " %s, where 1 to %d are possible; correct the size",
                            shape[axis], names[axis], OPR_MAX_COUNT);
        if (__builtin_mul_overflow(bytes, shape[axis], &bytes))
            return OPR_FAIL(err, OPR_ERR_FORMAT,
                            "claims a size in bytes that overflows 64 bits; correct the size");
    }
    memcpy(header->size, shape, sizeof header->size);
    header->channels = (int)shape[3];
    header->frames = (int)shape[4];
    return OPR_OK;
}

uint64_t opr_header_bytes(const opr_volume_params *header)
{
    const int64_t *size = header->size;
    return (uint64_t)(size[0] * size[1] * size[2] * header->channels * header->frames) *
           opr_type_size(header->type);
}

void opr_header_set_spacing(opr_volume_params *header, const double spacing[3])
{
    double *m = memset(header->index_to_lps, 0, sizeof header->index_to_lps);
    for (int axis = 0; axis < 3; axis++)
        m[5 * axis] = isfinite(spacing[axis]) && spacing[axis] != 0 ? spacing[axis] : 1;
    m[15] = 1;
}

void opr_header_scale_world(opr_volume_params *header, double x, double y, double z)
{
    const double factors[] = {x, y, z};
    for (int column = 0; column < 4; column++)
        for (int row = 0; row < 3; row++) {
            double *entry = &header->index_to_lps[4 * column + row];
            *entry = *entry == 0 ? 0 : *entry * factors[row]; // never -0, which prints oddly
        }
}

void opr_header_complete_plane(opr_volume_params *header)
{
    double *m = header->index_to_lps;
    double normal[3];
    cross(m, m + 4, normal);
    const double length = length_of(normal);
    for (int row = 0; row < 3; row++)
        m[8 + row] = length > 0 && normal[row] != 0 ? normal[row] / length : 0;
}

double opr_unit_mm(const opr_input *input, opr_text unit)
{
    // Micro comes as the micro sign or mu in UTF-8, in Latin-1, and in ImageJ's escape.
    static const struct {
        const char *names;
        double mm;
    } units[] = {
        {"m meter metre", 1e3},
        {"dm", 1e2},
        {"cm centimeter centimetre", 10},
        {"mm millimeter millimetre pixel px voxel ?", 1},
        {"um micron micrometer micrometre \xC2\xB5m \xCE\xBCm \xB5m \\u00B5m", 1e-3},
        {"nm nanometer nanometre", 1e-6},
        {"angstrom \xC3\x85 \xE2\x84\xAB \\u00C5", 1e-7},
        {"pm", 1e-9},
        {"in inch inches", 25.4},
    };
    opr_text singular = unit = opr_text_trim(unit);
    if (opr_text_size(unit) > 4)
        opr_text_drop(&singular, "s");
    for (size_t i = 0; i < OPR_COUNT(units); i++)
        if (opr_text_among(unit, units[i].names) || opr_text_among(singular, units[i].names))
            return units[i].mm;
    if (opr_text_size(unit))
        opr_input_note(input, "the unit \"%.*s\" is unknown; taking it as mm", OPR_QUOTE(unit));
    return 1;
}
