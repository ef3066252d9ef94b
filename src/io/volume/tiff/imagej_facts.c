// What else ImageJ saves: calibrations of space, time and values, and how each channel is shown.
#include "io/volume/adapt.h"
#include "io/volume/tiff/stack.h"

enum { METADATA_COUNTS = 50838, METADATA = 50839 };

static double number_of(opr_text description, const char *key, double otherwise)
{
    double number = 0;
    const bool is_given = opr_parse_double(opr_imagej_value(description, key), &number);
    return is_given && isfinite(number) ? number : otherwise;
}

// ImageJ leaves out a spacing of exactly 1, and so does a program that knows none. It is believed
// only if it is not absurd beside the pixels' size.
static void take_geometry(const opr_input *input, TIFF *tiff, opr_text description,
                          opr_volume_params *header)
{
    static const char *const unit_keys[] = {"unit", "yunit", "zunit"};
    static const char *const origin_keys[] = {"xorigin", "yorigin", "zorigin"};
    float per_unit[2] = {0};
    TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &per_unit[0]);
    TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &per_unit[1]);
    const double depth = fabs(number_of(description, "spacing", 0));
    double steps[] = {per_unit[0] > 0 ? 1.0 / per_unit[0] : 1,
                      per_unit[1] > 0 ? 1.0 / per_unit[1] : 1, depth > 0 ? depth : 1};
    const double common =
        opr_header_take_unit(input, opr_imagej_value(description, "unit"), header);
    for (int axis = 0; axis < 3; axis++) {
        const opr_text own = opr_imagej_value(description, unit_keys[axis]);
        steps[axis] *=
            axis && opr_text_size(own) ? opr_header_take_unit(input, own, header) : common;
    }
    opr_header_set_spacing(header, steps);
    for (int axis = 0; axis < 3 && !opr_is_for_format_1(header); axis++)
        header->index_to_lps[12 + axis] =
            0 - number_of(description, origin_keys[axis], 0) * steps[axis];

    const bool is_calibrated =
        opr_header_facts(header)->unit || steps[0] != 1 || steps[1] != 1 || depth > 0;
    const bool is_stack = number_of(description, "slices", 1) > 1;
    opr_header_state_geometry(header, (bool[]){is_calibrated, is_calibrated, depth > 0}, false);
    opr_header_draft(header)->has_spacing[2] |=
        is_stack && steps[2] < 30 * steps[0] && steps[0] < 3 * steps[2];
}

// ---- Values ----

typedef struct calibration {
    int function; // as ImageJ's CurveFitter numbers them; -1 for none
    double p[5];
} calibration;

// NaN for a function that is not known.
static double calibrated(const calibration *self, double x)
{
    const double *p = self->p;
    switch (self->function) {
    case -1:
        return x;
    case 0:
    case 1:
    case 2:
    case 3:
        return p[0] + x * (p[1] + x * (p[2] + x * (p[3] + x * p[4])));
    case 4:
        return p[0] * exp(p[1] * x);
    case 5:
        return x == 0 ? 0 : p[0] * pow(x, p[1]);
    case 6:
        return p[0] * log(p[1] * (x == 0 ? 0.5 : x));
    case 7: // Rodbard
        return p[3] + (p[0] - p[3]) / (1 + (x == 0 ? 0 : pow(x / p[2], p[1])));
    case 8: // gamma variate
        return x <= p[0] ? 0 : p[1] * pow(x - p[0], p[2]) * exp((p[0] - x) / p[3]);
    case 9:
        return p[0] + p[1] * log(x - p[2]);
    case 10: // Rodbard, inverted
        return x <= p[0] ? 0 : p[2] * pow((p[0] - x) / (x - p[3]), 1 / p[1]);
    case 11:
        return p[0] * exp(-p[1] * x) + p[2];
    case 12:
        return p[0] + (p[1] - p[0]) * exp(-(x - p[2]) * (x - p[2]) / (2 * p[3] * p[3]));
    case 13:
        return p[0] * (1 - exp(-p[1] * x)) + p[2];
    case 21: // optical density
        return log10(255 / (x == 0 ? 0.5 : x));
    default:
        return NAN;
    }
}

static opr_status take_calibration(opr_text description, calibration *self,
                                   opr_volume_params *header, opr_error *err)
{
    enum { NONE = 20 };
    const double function = number_of(description, "cf", NONE);
    self->function = -1;
    if (function == NONE || (header->type != OPR_U8 && header->type != OPR_U16) ||
        opr_is_for_format_1(header))
        return OPR_OK;
    if (function != floor(function) || function < 0 || (function > 13 && function != 21))
        return OPR_FAIL(
            err, OPR_ERR_UNSUPPORTED,
            "its values are calibrated by ImageJ's function %g, which is not supported; "
            "convert it to 32 bits in ImageJ",
            function);
    self->function = (int)function;
    for (int i = 0; i < 5; i++)
        self->p[i] = number_of(description, (char[]){'c', (char)('0' + i), '\0'}, 0);
    const opr_text unit = opr_imagej_value(description, "vunit");
    opr_channel_facts *facts =
        opr_text_is(unit, "Gray Value") ? NULL : opr_facts_channel(header, 0);
    if (facts)
        facts->unit = opr_facts_text(header, unit.at, opr_text_size(unit));
    if (self->function == 0) {
        header->intercept = self->p[0];
        header->slope = self->p[1];
        return OPR_OK;
    }
    const size_t count = header->type == OPR_U8 ? 1 << 8 : 1 << 16;
    float *table = malloc(count * sizeof *table);
    if (!table)
        return opr_fail_memory(err, count * sizeof *table, "the calibration");
    for (size_t i = 0; i < count; i++)
        table[i] = (float)calibrated(self, (double)i);
    return opr_adapt_by_table(header, table, err);
}

// ---- Display ----

static void take_ranges(const uint8_t *bytes, size_t size, bool big_endian,
                        const calibration *values, opr_volume_params *header)
{
    for (size_t channel = 0; channel < size / 16; channel++) {
        const uint64_t bits[] = {opr_unpack(bytes + 16 * channel, 8, big_endian),
                                 opr_unpack(bytes + 16 * channel + 8, 8, big_endian)};
        double ends[2];
        memcpy(ends, bits, sizeof ends);
        opr_facts_set_window(header, (int64_t)channel, calibrated(values, ends[0]),
                             calibrated(values, ends[1]));
    }
}

static void take_lut(const uint8_t *planes, size_t channel, opr_volume_params *header)
{
    uint8_t colors[256][3];
    for (size_t i = 0; i < 3 * 256; i++)
        colors[i % 256][i / 256] = planes[i];
    opr_header_take_palette(header, (int64_t)channel, (const uint8_t(*)[3])colors, 256, false);
}

// One tag holds blocks of bytes, and another their sizes. The first block lists the kind of each of
// the others: a mark, and then a kind and a number of blocks in turn.
static void take_metadata(TIFF *tiff, const calibration *values, opr_volume_params *header)
{
    enum { MARK = 0x494a494a, RANGES = 0x72616e67, LUTS = 0x6c757473 };
    size_t size = 0, blocks = 0;
    const uint8_t *bytes = opr_tiff_array(tiff, METADATA, TIFF_BYTE, &size);
    const uint32_t *sizes = opr_tiff_array(tiff, METADATA_COUNTS, TIFF_LONG, &blocks);
    if (!bytes || !sizes || !blocks || sizes[0] < 4 || sizes[0] > size)
        return;
    const bool big_endian = opr_unpack(bytes, 4, true) == MARK;
    size_t block = 1, at = sizes[0];
    for (size_t entry = 4; entry + 8 <= sizes[0]; entry += 8) {
        const uint64_t kind = opr_unpack(bytes + entry, 4, big_endian);
        const uint64_t count = opr_unpack(bytes + entry + 4, 4, big_endian);
        for (size_t i = 0; i < count && block < blocks && sizes[block] <= size - at; i++) {
            if (kind == RANGES)
                take_ranges(bytes + at, sizes[block], big_endian, values, header);
            if (kind == LUTS && sizes[block] == 3 * 256 && i < (size_t)header->channels)
                take_lut(bytes + at, i, header);
            at += sizes[block++];
        }
    }
}

opr_status opr_tiff_take_imagej(const opr_input *input, TIFF *tiff, opr_text description,
                                opr_volume_params *header, opr_error *err)
{
    take_geometry(input, tiff, description, header);
    const opr_text unit = opr_imagej_value(description, "tunit");
    const double seconds = opr_text_size(unit) ? opr_unit_seconds(unit) : 1;
    opr_facts_set_time_step(header, 0,
                            number_of(description, "finterval", 0) * (seconds > 0 ? seconds : 1),
                            seconds > 0);
    calibration values = {0};
    OPR_TRY(take_calibration(description, &values, header, err));
    if (opr_is_for_format_1(header))
        return OPR_OK;
    opr_facts_set_window(header, 0, calibrated(&values, number_of(description, "min", 0)),
                         calibrated(&values, number_of(description, "max", 0)));
    take_metadata(tiff, &values, header);
    return OPR_OK;
}
