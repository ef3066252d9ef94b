// MRC and CCP4 maps: 256 words, an extended header and the voxels, perhaps all gzipped.
#include "io/formats.h"
#include "io/volume/adapt.h"
#include "io/volume/header.h"
#include "io/volume/payload.h"

#include <inttypes.h>
#include <math.h>

enum { HEADER_BYTES = 1024, IMOD_MARK = 1146047817 };

// Where the fields start, in words.
enum {
    SIZE = 0,
    MODE = 3,
    START = 4,
    SAMPLING = 7,
    CELL = 10,
    ANGLES = 13,
    AXES = 16,
    LOWEST = 19,
    HIGHEST = 20,
    SPACE_GROUP = 22,
    EXTENDED_BYTES = 23,
    IMOD_STAMP = 38,
    IMOD_FLAGS = 39,
    ORIGIN = 49,
    MARK = 52,
    MACHINE = 53,
};

enum { BYTES = 0, COMPLEX_SHORTS = 3, COMPLEX_FLOATS = 4, HALVES = 12, RGB = 16, NIBBLES = 101 };

typedef struct map {
    char bytes[HEADER_BYTES];
    bool gzip, big_endian;
} map;

static int64_t integer(const map *file, int word)
{
    return (int32_t)opr_unpack(file->bytes + 4 * word, 4, file->big_endian);
}

static double real(const map *file, int word)
{
    const uint32_t bits = (uint32_t)integer(file, word);
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static bool is_marked(const map *file)
{
    return !memcmp(file->bytes + 4 * MARK, "MAP", 3);
}

static bool is_plausible(const map *file)
{
    for (int axis = 0; axis < 3; axis++)
        if (integer(file, SIZE + axis) < 1 || integer(file, SIZE + axis) > OPR_MAX_COUNT ||
            (uint64_t)integer(file, AXES + axis) > 3)
            return false;
    return (uint64_t)integer(file, MODE) <= NIBBLES;
}

static bool has_axis_order(const map *file)
{
    unsigned seen = 0;
    for (int axis = 0; axis < 3; axis++)
        if ((uint64_t)integer(file, AXES + axis) <= 3)
            seen |= 1U << integer(file, AXES + axis);
    return seen == 14;
}

static opr_status load(const opr_input *input, map *file, opr_error *err)
{
    size_t count = opr_min(input->file.size, HEADER_BYTES);
    memcpy(file->bytes, input->head, HEADER_BYTES);
    // An uncompressed file starts with its width, which can equal the gzip signature.
    file->gzip = opr_is_gzip(input->head) && !is_marked(file);
    if (file->gzip) {
        opr_stream *stream = NULL;
        OPR_TRY(opr_stream_open(input->path, (opr_stream_start){0}, OPR_ENCODING_DEFLATE, OPR_U8,
                                &stream, err));
        const opr_status status =
            opr_stream_read(stream, 0, file->bytes, HEADER_BYTES, &count, err);
        opr_stream_close(&stream);
        OPR_TRY(status);
    }
    if (count < HEADER_BYTES)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "is cut short within the MRC header" OPR_AGAIN);
    // The machine stamp is often missing or wrong, so the byte order is the one that gives
    // plausible header values.
    const bool stamped_big = file->bytes[4 * MACHINE] == 0x11;
    file->big_endian = !stamped_big;
    const bool other_fits = is_plausible(file);
    file->big_endian = stamped_big;
    if (other_fits && !is_plausible(file))
        file->big_endian = !stamped_big;
    return OPR_OK;
}

// Mode 0 is signed in MRC2014. IMOD marks the sign with a flag, and in older files only the
// header's value range shows that the bytes are unsigned.
static bool has_signed_bytes(const map *file)
{
    if (integer(file, IMOD_STAMP) == IMOD_MARK)
        return integer(file, IMOD_FLAGS) & 1;
    return !(real(file, LOWEST) >= 0 && real(file, HIGHEST) > INT8_MAX);
}

static opr_type stored_type(const map *file)
{
    static const opr_type types[NIBBLES + 1] = {
        [BYTES] = OPR_U8, [1] = OPR_I16,      [2] = OPR_F32,  [6] = OPR_U16,
        [7] = OPR_I32,    [HALVES] = OPR_U16, [RGB] = OPR_U8, [NIBBLES] = OPR_U8,
    };
    const int64_t mode = integer(file, MODE);
    if (mode == BYTES && has_signed_bytes(file))
        return OPR_I8;
    return mode >= 0 && mode <= NIBBLES ? types[mode] : 0;
}

bool opr_mrc_sniff(const opr_input *input)
{
    map file = {0};
    if (load(input, &file, NULL) != OPR_OK || !is_plausible(&file))
        return false;
    // Files from before 2000 lack the "MAP " signature.
    uint64_t bytes = opr_type_size(stored_type(&file));
    for (int axis = 0; axis < 3; axis++)
        bytes *= (uint64_t)integer(&file, SIZE + axis);
    bytes += HEADER_BYTES + (uint64_t)integer(&file, EXTENDED_BYTES);
    return is_marked(&file) || (has_axis_order(&file) && bytes == input->file.size);
}

static opr_status set_shape(const map *file, opr_volume_params *header, opr_error *err)
{
    const int64_t mode = integer(file, MODE);
    header->type = stored_type(file);
    if (mode == COMPLEX_SHORTS || mode == COMPLEX_FLOATS)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "holds complex numbers (MRC mode %d), which are not supported; save their "
                        "amplitudes or the real-space map",
                        (int)mode);
    if (!header->type)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "has the unknown mode %d, so it is damaged or no MRC file" OPR_AGAIN,
                        (int)mode);
    int64_t shape[] = {integer(file, SIZE), integer(file, SIZE + 1), integer(file, SIZE + 2),
                       mode == RGB ? 3 : 1, 1};
    const int64_t group = integer(file, SPACE_GROUP), depth = integer(file, SAMPLING + 2);
    if (group > 400 && group <= 630 && depth > 0 && shape[2] % depth == 0) { // a stack of volumes
        shape[4] = shape[2] / depth;
        shape[2] = depth;
    }
    if (mode == NIBBLES)
        shape[0] = (shape[0] + 1) / 2;
    header->is_rgb = mode == RGB;
    return opr_header_set_shape(header, shape, err);
}

// Unit vectors along the cell's edges: a along x, and b in the xy plane.
static opr_status find_edges(const map *file, double edges[3][3], opr_error *err)
{
    double cosines[3];
    for (int i = 0; i < 3; i++) {
        const double degrees = real(file, ANGLES + i);
        cosines[i] = degrees == 0 || degrees == 90 ? 0 : cos(degrees * M_PI / 180);
    }
    const double sine = sqrt(1 - cosines[2] * cosines[2]);
    const double lean = (cosines[0] - cosines[1] * cosines[2]) / sine;
    const double rest = 1 - cosines[1] * cosines[1] - lean * lean;
    if (!(rest > 0))
        return OPR_FAIL(err, OPR_ERR_FORMAT, "its cell angles enclose no volume; correct them");
    const double found[3][3] = {{1, 0, 0}, {cosines[2], sine, 0}, {cosines[1], lean, sqrt(rest)}};
    memcpy(edges, found, sizeof found);
    return OPR_OK;
}

// In angstroms, or 0 if the file does not say.
static double find_step(const map *file, int edge)
{
    const int64_t sampling = integer(file, SAMPLING + edge);
    const double step = sampling > 0 ? real(file, CELL + edge) / (double)sampling : 0;
    return isfinite(step) && step > 0 ? step : 0;
}

static opr_status set_geometry(const map *file, opr_volume_params *header, opr_error *err)
{
    const bool ordered = has_axis_order(file);
    if (!ordered && (integer(file, AXES) || integer(file, AXES + 1) || integer(file, AXES + 2)))
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "its axis order is not made of 1, 2 and 3; correct MAPC, MAPR and MAPS");
    double edges[3][3], origin[3] = {0}, *m = header->index_to_lps;
    OPR_TRY(find_edges(file, edges, err));
    for (int row = 0; row < 3 && is_marked(file); row++)
        origin[row] = real(file, ORIGIN + row);
    const bool placed = origin[0] != 0 || origin[1] != 0 || origin[2] != 0;
    memcpy(m + 12, origin, sizeof origin);

    // Stacks of images often leave the cell's depth at zero.
    const double usual = find_step(file, 0), unit = usual > 0 ? 1e-7 : 1;
    bool stated[3];
    for (int axis = 0; axis < 3; axis++) {
        const int edge = ordered ? (int)integer(file, AXES + axis) - 1 : axis;
        const double own = find_step(file, edge), step = usual == 0 ? 1 : own > 0 ? own : usual;
        stated[axis] = usual > 0 && own > 0;
        for (int row = 0; row < 3; row++) {
            m[4 * axis + row] = edges[edge][row] * step;
            if (!placed)
                m[12 + row] += m[4 * axis + row] * (double)integer(file, START + axis);
        }
    }
    opr_header_scale_world(header, unit, unit, unit);
    opr_header_facts(header)->unit = usual > 0 ? OPR_UNIT_ANGSTROM : OPR_UNIT_NONE;
    opr_header_state_geometry(header, stated, usual > 0);
    return OPR_OK;
}

opr_status opr_mrc_open(const opr_input *input, const opr_open_params *params,
                        opr_volume_params *header, opr_error *err)
{
    (void)params;
    map file = {0};
    OPR_TRY(load(input, &file, err));
    OPR_TRY(set_shape(&file, header, err));
    OPR_TRY(set_geometry(&file, header, err));
    const int64_t extended = integer(&file, EXTENDED_BYTES), mode = integer(&file, MODE);
    if (extended < 0)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "claims an extended header of %" PRId64 " bytes" OPR_AGAIN, extended);
    opr_payload payload = {.skip = HEADER_BYTES + extended,
                           .encoding = file.gzip ? OPR_ENCODING_DEFLATE : OPR_ENCODING_RAW,
                           .big_endian = file.big_endian,
                           .order = "cxyzt"};
    OPR_TRY(opr_payload_attach(&payload, input, header, err));
    if (mode == NIBBLES)
        return opr_adapt_nibbles(header, integer(&file, SIZE), err);
    return mode == HALVES ? opr_adapt_halves(header, err) : OPR_OK;
}
