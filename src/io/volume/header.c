#include "io/volume/header.h"

#include "base/vector.h"

#include <inttypes.h>

opr_status opr_header_set_reader(opr_volume_params *header, opr_read_fn read,
                                 void (*release)(void *user), size_t size, opr_error *err)
{
    header->user = calloc(1, size);
    if (!header->user)
        return opr_fail_memory(err, size, "reading");
    opr_header_forget_reader(header);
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
        m[5 * axis] = opr_is_spacing(spacing[axis]) ? spacing[axis] : 1;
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

void opr_header_state_geometry(opr_volume_params *header, const bool has_spacing[3], bool is_placed)
{
    opr_facts_draft *draft = opr_header_draft(header);
    memcpy(draft->has_spacing, has_spacing, sizeof draft->has_spacing);
    if (has_spacing[0] && has_spacing[1])
        draft->facts.assumed &= ~(unsigned)OPR_ASSUMED_SPACING;
    if (has_spacing[2])
        draft->facts.assumed &= ~(unsigned)OPR_ASSUMED_SLICE_SPACING;
    if (is_placed)
        draft->facts.assumed &= ~(unsigned)OPR_ASSUMED_PLACE;
}

typedef struct named_unit {
    const char *names;
    double size;
} named_unit;

// Returns 0 for a name that is not among them, in the singular or the plural.
static double size_of_unit(opr_text name, const named_unit *units, size_t count)
{
    opr_text singular = name = opr_text_trim(name);
    if (opr_text_size(name) > 3)
        opr_text_drop(&singular, "s");
    for (size_t i = 0; i < count; i++)
        if (opr_text_among(name, units[i].names) || opr_text_among(singular, units[i].names))
            return units[i].size;
    return 0;
}

double opr_unit_mm(opr_text name)
{
    // Micro comes as the micro sign or mu in UTF-8, in Latin-1, and in ImageJ's escape.
    static const named_unit units[] = {
        {"km kilometer kilometre", 1e6},
        {"m meter metre", 1e3},
        {"dm", 1e2},
        {"cm centimeter centimetre", 10},
        {"mm millimeter millimetre", 1},
        {"um micron micrometer micrometre \xC2\xB5m \xCE\xBCm \xB5m \\u00B5m", 1e-3},
        {"nm nanometer nanometre", 1e-6},
        {"angstrom \xC3\x85 \xE2\x84\xAB \\u00C5", 1e-7},
        {"pm", 1e-9},
        {"in inch inches", 25.4},
        {"pixel px voxel ?", -1},
    };
    return size_of_unit(name, units, OPR_COUNT(units));
}

double opr_header_take_unit(const opr_input *input, opr_text name, opr_volume_params *header)
{
    const double mm = opr_unit_mm(name);
    if (mm == 0 && opr_text_size(opr_text_trim(name)))
        opr_input_note(input, "the unit \"%.*s\" is unknown; its lengths are bare numbers",
                       OPR_QUOTE(name));
    opr_facts_draft *draft = opr_header_draft(header);
    if (mm > 0 && !draft->facts.unit) {
        // Inches and the like are told in the next smaller metric unit.
        opr_unit *unit = &draft->facts.unit;
        for (*unit = OPR_UNIT_KM; *unit < OPR_UNIT_ANGSTROM && opr_unit_length_mm(*unit) > mm;)
            ++*unit;
        draft->unit_mm = mm;
    }
    return mm > 0 ? mm : 1;
}

void opr_header_assume_mm(opr_volume_params *header)
{
    opr_volume_facts *facts = opr_header_facts(header);
    if (facts->unit)
        return;
    facts->unit = OPR_UNIT_MM;
    facts->assumed |= OPR_ASSUMED_UNIT;
}

double opr_unit_seconds(opr_text name)
{
    static const named_unit units[] = {
        {"d day", 86400},
        {"h hr hour", 3600},
        {"min minute", 60},
        {"s sec second", 1},
        {"ms msec millisecond", 1e-3},
        {"us usec microsecond \xC2\xB5s \xCE\xBCs \\u00B5s", 1e-6},
        {"ns nanosecond", 1e-9},
        {"ps picosecond", 1e-12},
    };
    return size_of_unit(name, units, OPR_COUNT(units));
}

void opr_header_take_palette(opr_volume_params *header, int64_t channel, const uint8_t (*colors)[3],
                             size_t count, bool may_be_labels)
{
    enum { SMOOTH_STEP = 40 };
    const uint8_t *last = colors[count - 1];
    bool is_smooth = true, is_one_hue = true;
    for (size_t i = 1; i < count; i++)
        for (int c = 0; c < 3; c++) {
            is_smooth &= abs(colors[i][c] - colors[i - 1][c]) < SMOOTH_STEP;
            is_one_hue &= fabs(colors[i][c] - last[c] * (double)i / (double)(count - 1)) < 8;
        }
    opr_volume_facts *facts = opr_header_facts(header);
    if (is_one_hue && (last[0] != last[1] || last[1] != last[2] || header->channels > 1))
        opr_header_set_color(header, (size_t)channel, (uint32_t)opr_unpack(last, 3, true));
    if (is_smooth || is_one_hue || !may_be_labels)
        return;
    facts->content = OPR_CONTENT_LABELS;
    for (size_t i = 1; i < count; i++)
        opr_facts_add_label(header,
                            (opr_label_facts){(int64_t)i,
                                              (int)channel,
                                              colors[i][0] || colors[i][1] || colors[i][2],
                                              {(float)colors[i][0] / 255, (float)colors[i][1] / 255,
                                               (float)colors[i][2] / 255},
                                              NULL});
}
