// What a TIFF's own tags say of its size, its orientation and its values.
#include "io/volume/tiff/stack.h"

enum { GDAL_NO_DATA = 42113 };

const void *opr_tiff_array(TIFF *tiff, uint32_t tag, TIFFDataType type, size_t *count)
{
    const TIFFField *field = TIFFFindField(tiff, tag, TIFF_ANY);
    const void *values = NULL;
    uint32_t length = 0;
    if (!field || TIFFFieldDataType(field) != type)
        return NULL;
    if (type == TIFF_ASCII && !TIFFFieldPassCount(field) && TIFFGetField(tiff, tag, &values))
        length = (uint32_t)strlen(values);
    else if (TIFFFieldPassCount(field) && TIFFFieldReadCount(field) == TIFF_VARIABLE2)
        TIFFGetField(tiff, tag, &length, &values);
    *count = length;
    return values;
}

// Programs write the resolution of a screen or a printer whatever a picture shows.
static bool is_default_resolution(double per_inch)
{
    static const double defaults[] = {1,   2.54, 72,  75,  96,  100, 120, 144,
                                      150, 180,  200, 240, 254, 300, 400, 600};
    for (size_t i = 0; i < OPR_COUNT(defaults); i++)
        if (fabs(per_inch / defaults[i] - 1) < 0.015)
            return true;
    return !(per_inch > 0) || !isfinite(per_inch);
}

static void take_resolution(TIFF *tiff, opr_volume_params *header)
{
    enum { MILLIMETRE = 4, MICROMETRE }; // tifffile's own
    static const double lengths[] = {
        [RESUNIT_INCH] = 25.4, [RESUNIT_CENTIMETER] = 10, [MILLIMETRE] = 1, [MICROMETRE] = 1e-3};
    uint16_t unit = RESUNIT_NONE;
    float x = 0, y = 0;
    TIFFGetField(tiff, TIFFTAG_RESOLUTIONUNIT, &unit);
    TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &x);
    TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &y);
    const double mm = unit < OPR_COUNT(lengths) ? lengths[unit] : 0;
    if (mm == 0 || !(y > 0) || is_default_resolution(x * 25.4 / mm))
        return;
    opr_header_set_spacing(header, (double[]){mm / x, mm / y, 1});
    opr_header_facts(header)->unit = mm / x < 0.1 ? OPR_UNIT_UM : OPR_UNIT_MM;
    opr_header_state_geometry(header, (bool[]){true, true, false}, false);
}

// The voxels stay as they are stored, and the matrix puts the picture the right way up.
static void take_orientation(TIFF *tiff, opr_volume_params *header)
{
    uint16_t corner = ORIENTATION_TOPLEFT;
    TIFFGetField(tiff, TIFFTAG_ORIENTATION, &corner);
    if (corner <= ORIENTATION_TOPLEFT || corner > ORIENTATION_LEFTBOT)
        return;
    const bool transposes = corner >= ORIENTATION_LEFTTOP;
    const int quadrant = (corner - 1) % 4;
    const bool reverses[2] = {quadrant == 1 || quadrant == 2,
                              quadrant >= 2}; // the picture's x and y
    double *m = header->index_to_lps;
    for (int axis = 0; axis < 2; axis++) {
        const int row = axis != transposes;
        const double step = m[5 * axis];
        m[5 * axis] = 0;
        m[4 * axis + row] = reverses[row] ? -step : step;
        m[12 + row] += reverses[row] ? step * (double)(header->size[axis] - 1) : 0;
    }
}

static void take_palette(TIFF *tiff, opr_volume_params *header)
{
    const uint16_t *planes[3] = {NULL, NULL, NULL};
    uint16_t bits = 0;
    TIFFGetField(tiff, TIFFTAG_BITSPERSAMPLE, &bits);
    if (bits > 8 || !TIFFGetField(tiff, TIFFTAG_COLORMAP, &planes[0], &planes[1], &planes[2]))
        return;
    uint8_t colors[256][3];
    const size_t count = (size_t)1 << bits;
    for (size_t i = 0; i < 3 * count; i++)
        colors[i % count][i / count] = (uint8_t)(planes[i / count][i % count] >> 8);
    opr_header_take_palette(header, 0, (const uint8_t(*)[3])colors, count, header->channels == 1);
}

void opr_tiff_take_tags(TIFF *tiff, bool is_plain, opr_volume_params *header)
{
    opr_volume_facts *facts = opr_header_facts(header);
    facts->orientation = OPR_ORIENTATION_PICTURES;
    if (opr_is_for_format_1(header))
        return;
    if (is_plain)
        take_resolution(tiff, header);
    take_orientation(tiff, header);
    uint16_t photometric = PHOTOMETRIC_MINISBLACK;
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &photometric);
    facts->low_is_bright = photometric == PHOTOMETRIC_MINISWHITE;
    if (photometric == PHOTOMETRIC_PALETTE)
        take_palette(tiff, header);

    size_t size = 0;
    const char *text = opr_tiff_array(tiff, GDAL_NO_DATA, TIFF_ASCII, &size);
    double value = 0;
    if (text && opr_parse_double(opr_text_trim(opr_text_of(text, strnlen(text, size))), &value))
        opr_facts_set_missing_stored(header, value, value);
}
