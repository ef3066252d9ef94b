// NRRD. Teem parses the header, and the payload reader reads the voxels, because it can read
// regions. Teem never sees "data file": it would open pipes, and use the name as a printf format.
#include "io/formats.h"
#include "io/volume/nrrd_keys.h"
#include "io/volume/payload.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <teem/nrrd.h>

// Teem quotes a bad line into a buffer of fixed size, so longer lines must not reach it.
enum { MAX_FIELD_BYTES = 600 };

typedef struct nrrd_text {
    char fields[16384]; // the lines meant for Teem
    size_t used;
    bool detached;
    opr_text data_file, rest;
    opr_text line_skip, byte_skip; // kept from Teem, which would try to skip in `fields`
    // These are parsed here, because Teem leaks memory when it rejects them.
    opr_text kinds, axis_units, space_units;
} nrrd_text;

bool opr_nrrd_sniff(const opr_input *input)
{
    opr_text text = input->text;
    return opr_text_skip(&text, "NRRD00");
}

// ---- The header, through Teem ----

static opr_status keep_field(nrrd_text *header, opr_text line, opr_error *err)
{
    const size_t size = opr_text_size(line);
    if (size > MAX_FIELD_BYTES || size + 2 > sizeof header->fields - header->used ||
        memchr(line.at, '\0', size))
        return opr_text_unexpected(line, "a NRRD field", err);
    // Teem would read "1,5" as 1. Commas belong only in vectors and quoted strings.
    if (memchr(line.at, ',', size) && !memchr(line.at, '(', size) && !memchr(line.at, '"', size))
        return opr_text_unexpected(line, "a field with decimal points, not commas,", err);

    memcpy(header->fields + header->used, line.at, size);
    header->used += size;
    header->fields[header->used++] = '\n';
    return OPR_OK;
}

// Lines that do not affect the voxels, and so are kept from Teem: comments, key/value pairs and
// descriptions, which may be of any length, and the size of the unsupported type "block".
static bool is_ignored(opr_text key, opr_text value)
{
    return opr_text_skip(&key, "#") || opr_text_skip(&value, "=") ||
           (!opr_text_skip(&value, " ") && opr_text_contains(value, ":=")) ||
           opr_text_among(key, "content labels sampleunits blocksize") ||
           opr_text_is(key, "sample units") || opr_text_is(key, "block size");
}

// Where the value goes if it is parsed here instead of by Teem; otherwise NULL.
static opr_text *withheld_field(nrrd_text *header, opr_text key)
{
    if (opr_text_is(key, "line skip") || opr_text_is(key, "lineskip"))
        return &header->line_skip;
    if (opr_text_is(key, "byte skip") || opr_text_is(key, "byteskip"))
        return &header->byte_skip;
    return opr_text_is(key, "kinds") ? &header->kinds : NULL;
}

static bool is_magic(opr_text line)
{
    return opr_text_skip(&line, "NRRD00") && opr_text_among(line, ".01 01 02 03 04 05");
}

static opr_status split_header(opr_text text, nrrd_text *header, opr_error *err)
{
    opr_text line, key;
    opr_text_line(&text, &line);
    // Teem would try any other start as one of its other formats.
    if (!is_magic(line))
        return OPR_FAIL(err, OPR_ERR_FORMAT, "does not start like a NRRD file" OPR_AGAIN);
    OPR_TRY(keep_field(header, line, err));
    bool has_dimension = false;
    while (opr_text_line(&text, &line)) {
        header->rest = text;
        if (!opr_text_size(line))
            return OPR_OK;
        opr_text value = line;
        opr_text_split(&value, ':', &key);
        if (is_ignored(key, value))
            continue;
        if (opr_text_among(key, "units spaceunits") || opr_text_is(key, "space units")) {
            *(opr_text_is(key, "units") ? &header->axis_units : &header->space_units) = value;
            continue;
        }
        has_dimension |= opr_text_is(key, "dimension");
        // Teem leaks memory when it rejects a per-axis field for coming too early.
        if (!has_dimension && opr_text_among(key, "kinds centers centerings"))
            return opr_text_unexpected(line, "the field \"dimension\" before those of the axes",
                                       err);
        if (opr_text_is(key, "type") && opr_text_is(opr_text_trim(value), "block"))
            return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                            "holds blocks, not numbers; give it a number type");
        opr_text *withheld = withheld_field(header, key);
        if (withheld && withheld->at)
            return opr_text_unexpected(line, "a field that is not repeated", err);
        if (withheld) {
            *withheld = value;
            continue;
        }
        if (!opr_text_is(key, "data file") && !opr_text_is(key, "datafile")) {
            OPR_TRY(keep_field(header, line, err));
            continue;
        }
        header->detached = true;
        header->data_file = opr_text_trim(value);
        if (opr_text_word(&value, &key) && opr_text_is(key, "LIST"))
            return OPR_OK;
    }
    if (!header->detached)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "the header is cut short, with neither data after an empty line nor a "
                        "\"data file\" field" OPR_AGAIN);
    return OPR_OK;
}

// Teem's report has a line "[nrrd] function: text" for each level, with the cause last.
static opr_status fail_teem(opr_error *err)
{
    char *report = biffGetDone(NRRD);
    opr_text rest = opr_text_string(report ? report : ""), line, prefix;
    opr_text cause = opr_text_string("no reason given"), context = cause;
    while (opr_text_line(&rest, &line))
        if (opr_text_split(&line, ':', &prefix) && opr_text_size(line)) {
            context = cause;
            cause = opr_text_trim(line);
        }
    opr_fail(err, OPR_ERR_FORMAT, "the NRRD header is invalid (%.*s: %.*s); correct it",
             (int)opr_text_size(context), context.at, (int)opr_text_size(cause), cause.at);
    free(report);
    return OPR_ERR_FORMAT;
}

// Teem keeps its errors and its verbosity in globals, and parses numbers in the thread's locale.
// It reads from a stream because only then does it check that the required fields are present.
static opr_status parse_fields(nrrd_text *header, Nrrd *nrrd, NrrdIoState *io, opr_error *err)
{
    header->fields[header->used] = '\n'; // an empty line ends the header
    FILE *file = fmemopen(header->fields, header->used + 1, "r");
    if (!file)
        return opr_fail_memory(err, BUFSIZ, "the header");
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const locale_t locale = uselocale(opr_c_locale());
    const int verbosity = nrrdStateVerboseIO;
    nrrdStateVerboseIO = 0;
    io->skipData = AIR_TRUE;
    const opr_status status = nrrdRead(nrrd, file, io) ? fail_teem(err) : OPR_OK;
    nrrdStateVerboseIO = verbosity;
    uselocale(locale);
    pthread_mutex_unlock(&lock);
    fclose(file);
    return status;
}

// Parses one quoted unit for each axis, or for each dimension of space, into `nrrd`.
static opr_status take_units(opr_text list, bool of_space, Nrrd *nrrd, opr_error *err)
{
    const unsigned count = of_space ? nrrd->spaceDim : nrrd->dim;
    opr_text rest = opr_text_trim(list), unit;
    unsigned found = 0;
    while (found < count && opr_text_skip(&rest, "\"") && opr_text_split(&rest, '"', &unit)) {
        char **to = of_space ? &nrrd->spaceUnits[found] : &nrrd->axis[found].units;
        *to = strndup(unit.at, opr_text_size(unit));
        if (!*to)
            return opr_fail_memory(err, opr_text_size(unit), "the header");
        rest = opr_text_trim(rest);
        found++;
    }
    if (found < count || opr_text_size(rest))
        return opr_text_unexpected(list, "one unit in quotes for each axis", err);
    return OPR_OK;
}

// Sets the kind of each axis. Some kinds fix the axis's size: 3 for RGB-color, for example.
static opr_status take_kinds(opr_text list, Nrrd *nrrd, opr_error *err)
{
    opr_text word;
    for (NrrdAxisInfo *axis = nrrd->axis; axis < nrrd->axis + nrrd->dim; axis++) {
        char name[64];
        opr_text_word(&list, &word);
        if (opr_text_among(word, "none ???"))
            continue;
        snprintf(name, sizeof name, "%.*s", OPR_QUOTE(word));
        axis->kind = airEnumVal(nrrdKind, name);
        if (axis->kind == nrrdKindUnknown)
            return opr_text_unexpected(word, "the kind of an axis", err);
        const size_t size = nrrdKindSize(axis->kind);
        if (size && size != axis->size)
            return OPR_FAIL(err, OPR_ERR_FORMAT,
                            "an axis of kind %s requires size %zu, but has %zu; correct the header",
                            name, size, axis->size);
    }
    if (opr_text_word(&list, &word))
        return opr_text_unexpected(word, "the end of the kinds, one for each axis,", err);
    return OPR_OK;
}

// ---- Axes ----

static bool has_direction(const Nrrd *nrrd, const NrrdAxisInfo *axis)
{
    return nrrd->spaceDim > 0 && !isnan(axis->spaceDirection[0]);
}

// 's' for space, 'c' for channels or 't' for time, as far as the axis itself tells.
static char stated_role(const Nrrd *nrrd, const NrrdAxisInfo *axis, bool any_direction)
{
    const double *direction = axis->spaceDirection;
    if (axis->kind == nrrdKindTime)
        return 't';
    const bool still = direction[0] == 0 && direction[1] == 0 && direction[2] == 0;
    if (has_direction(nrrd, axis))
        return nrrd->spaceDim > 3 && still ? 't' : 's';
    return any_direction || (axis->kind && !nrrdKindIsDomain(axis->kind)) ? 'c' : 's';
}

// Of four axes that all might be space, picks the one that is not.
static void guess_fourth_axis(const opr_input *input, const Nrrd *nrrd, char *roles,
                              opr_volume_params *header)
{
    opr_header_facts(header)->assumed |= OPR_ASSUMED_AXES;
    const NrrdAxisInfo *axes = nrrd->axis;
    const bool bare = !axes[0].kind && isnan(axes[0].spacing) && !has_direction(nrrd, axes);
    const bool channels = bare && (axes[0].size <= 4 || !isnan(axes[3].spacing));
    roles[channels ? 0 : 3] = channels ? 'c' : 't';
    opr_input_note(input, "the header does not say which of four axes are space; taking the %s",
                   channels ? "first as channels" : "last as time");
}

// Finds the shape, the order of the axes in the data, and the axes that are x, y and z.
static opr_status assign_axes(const opr_input *input, opr_text text, const Nrrd *nrrd,
                              int64_t shape[5], char order[6], const NrrdAxisInfo *spatial[3],
                              opr_volume_params *header, opr_error *err)
{
    char roles[NRRD_DIM_MAX + 1] = "";
    bool any_direction = false;
    for (unsigned i = 0; i < nrrd->dim; i++)
        any_direction |= has_direction(nrrd, &nrrd->axis[i]);
    for (unsigned i = 0; i < nrrd->dim; i++) {
        roles[i] = stated_role(nrrd, &nrrd->axis[i], any_direction);
        if (roles[i] == 'c' && !opr_is_for_format_1(header) && opr_nrrd_lists_frames(text, i))
            roles[i] = 't';
    }
    if (!strcmp(roles, "ssss"))
        guess_fourth_axis(input, nrrd, roles, header);

    int spaces = 0;
    for (unsigned i = 0; i < nrrd->dim; i++) {
        const bool space = roles[i] == 's' && spaces < 3;
        const int slot = space ? spaces++ : roles[i] == 'c' ? 3 : 4;
        if (space)
            spatial[slot] = &nrrd->axis[i];
        else if (nrrd->axis[i].size == 1)
            continue;
        else if (shape[slot] != 1)
            return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                            "has more than one axis of %s; slice or merge them first",
                            slot == 3 ? "channels" : "time");
        shape[slot] = (int64_t)opr_min(nrrd->axis[i].size, INT64_MAX);
        *order++ = "xyzct"[slot];
    }
    if (spaces < 2)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "has fewer than two spatial axes, so it is no image; check its \"kinds\"");
    return OPR_OK;
}

// ---- Geometry ----

static double unit_mm(const opr_input *input, const char *unit, opr_volume_params *header)
{
    return opr_header_take_unit(input, opr_text_string(unit ? unit : ""), header);
}

// An axis without a direction may have a spacing, or the positions of its ends. Returns whether
// it has either.
static bool place_plain_axis(const NrrdAxisInfo *axis, double unit, double *step, double *origin)
{
    const bool nodes = axis->center == nrrdCenterNode;
    double spacing = axis->spacing;
    if (isnan(spacing) && axis->size > nodes)
        spacing = (axis->max - axis->min) / (double)(axis->size - nodes);
    const bool stated = opr_is_spacing(spacing);
    if (!stated)
        spacing = 1;
    *step = spacing * unit;
    if (isfinite(axis->min))
        *origin = (axis->min + (nodes ? 0 : spacing / 2)) * unit;
    return stated;
}

static void set_geometry(const opr_input *input, const Nrrd *nrrd, const NrrdAxisInfo *spatial[3],
                         opr_volume_params *header)
{
    double *m = header->index_to_lps;
    double scale[] = {1, 1, 1};
    const unsigned rows = (unsigned)opr_min(nrrd->spaceDim, 3);
    bool stated[3] = {0};
    for (int axis = 0; axis < 3 && spatial[axis]; axis++) {
        stated[axis] = has_direction(nrrd, spatial[axis]);
        if (!stated[axis]) {
            const double unit = unit_mm(input, spatial[axis]->units, header);
            stated[axis] = place_plain_axis(spatial[axis], unit, &m[5 * axis], &m[12 + axis]);
            continue;
        }
        for (unsigned row = 0; row < 3; row++)
            m[4 * (unsigned)axis + row] = row < rows ? spatial[axis]->spaceDirection[row] : 0;
    }
    for (unsigned row = 0; row < rows; row++) {
        scale[row] = unit_mm(input, nrrd->spaceUnits[row], header);
        if (!isnan(nrrd->spaceOrigin[row]))
            m[12 + row] = nrrd->spaceOrigin[row];
    }
    const bool ras = nrrd->space == nrrdSpaceRightAnteriorSuperior ||
                     nrrd->space == nrrdSpaceRightAnteriorSuperiorTime;
    const bool las = nrrd->space == nrrdSpaceLeftAnteriorSuperior ||
                     nrrd->space == nrrdSpaceLeftAnteriorSuperiorTime;
    opr_header_scale_world(header, ras ? -scale[0] : scale[0], ras || las ? -scale[1] : scale[1],
                           scale[2]);
    if (!spatial[2])
        opr_header_complete_plane(header);

    const bool patient = ras || las || nrrd->space == nrrdSpaceLeftPosteriorSuperior ||
                         nrrd->space == nrrdSpaceLeftPosteriorSuperiorTime;
    const bool directed = spatial[0] && has_direction(nrrd, spatial[0]);
    if (patient)
        opr_header_assume_mm(header);
    if (patient && directed)
        opr_header_facts(header)->orientation = OPR_ORIENTATION_ANATOMICAL;
    opr_header_state_geometry(header, stated,
                              directed || (spatial[0] && isfinite(spatial[0]->min)));
}

// ---- Voxels ----

static opr_type voxel_type(const Nrrd *nrrd)
{
    static const opr_type types[nrrdTypeLast] = {
        [nrrdTypeChar] = OPR_I8,    [nrrdTypeUChar] = OPR_U8,   [nrrdTypeShort] = OPR_I16,
        [nrrdTypeUShort] = OPR_U16, [nrrdTypeInt] = OPR_I32,    [nrrdTypeUInt] = OPR_U32,
        [nrrdTypeLLong] = OPR_I64,  [nrrdTypeULLong] = OPR_U64, [nrrdTypeFloat] = OPR_F32,
        [nrrdTypeDouble] = OPR_F64,
    };
    return types[nrrd->type];
}

static opr_status set_encoding(const NrrdIoState *io, opr_payload *payload, opr_error *err)
{
    const NrrdEncoding *const encodings[] = {
        [OPR_ENCODING_RAW] = nrrdEncodingRaw,     [OPR_ENCODING_DEFLATE] = nrrdEncodingGzip,
        [OPR_ENCODING_BZIP2] = nrrdEncodingBzip2, [OPR_ENCODING_HEX] = nrrdEncodingHex,
        [OPR_ENCODING_TEXT] = nrrdEncodingAscii,
    };
    size_t index = 0;
    while (index < OPR_COUNT(encodings) && encodings[index] != io->encoding)
        index++;
    if (index == OPR_COUNT(encodings))
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "the encoding %s is not supported; save it as raw or gzip",
                        io->encoding->name);
    payload->encoding = (opr_encoding)index;
    payload->big_endian = io->endian == airEndianBig;
    return OPR_OK;
}

static opr_status set_skips(opr_text line_field, opr_text byte_field, const NrrdIoState *io,
                            opr_payload *payload, opr_error *err)
{
    int64_t lines = 0, bytes = 0;
    if (line_field.at)
        OPR_TRY(opr_text_integer(&line_field, &lines, err));
    if (byte_field.at)
        OPR_TRY(opr_text_integer(&byte_field, &bytes, err));
    if (lines < 0)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "the line skip is negative; correct it");
    payload->start.lines = (uint64_t)lines;

    // Bytes are skipped after decompression, but before reading text.
    const bool binary = io->encoding == nrrdEncodingRaw || io->encoding->isCompression;
    if (bytes < (binary ? OPR_SKIP_TO_END : 0))
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "a byte skip of %" PRId64 " is not possible with this encoding; correct it",
                        bytes);
    if (binary)
        payload->skip = bytes;
    else
        payload->start.bytes = (uint64_t)bytes;
    return OPR_OK;
}

// What the axes that are not space say of the values and of time.
static void take_other_axes(const Nrrd *nrrd, opr_volume_params *header)
{
    for (const NrrdAxisInfo *axis = nrrd->axis; axis < nrrd->axis + nrrd->dim; axis++) {
        const int kind = axis->kind;
        header->is_rgb |=
            header->channels >= 3 && (kind == nrrdKindRGBColor || kind == nrrdKindRGBAColor ||
                                      kind == nrrdKind3Color || kind == nrrdKind4Color);
        if (kind == nrrdKindVector || kind == nrrdKindCovariantVector || kind == nrrdKindNormal ||
            kind == nrrdKind2Vector || kind == nrrdKind3Vector || kind == nrrdKind3Gradient ||
            kind == nrrdKind3Normal)
            opr_header_guess_vectors(header);
        const double seconds = opr_unit_seconds(opr_text_string(axis->units ? axis->units : ""));
        if (kind == nrrdKindTime && (seconds > 0 || axis->spacing != 1))
            opr_facts_set_time_step(header, 0, axis->spacing * (seconds > 0 ? seconds : 1),
                                    seconds > 0);
    }
}

static opr_status describe_with(const opr_input *input, opr_text text, Nrrd *nrrd, NrrdIoState *io,
                                opr_payload *payload, opr_volume_params *header, opr_error *err)
{
    nrrd_text parts = {0};
    OPR_TRY(split_header(text, &parts, err));
    OPR_TRY(parse_fields(&parts, nrrd, io, err));
    if (parts.kinds.at)
        OPR_TRY(take_kinds(parts.kinds, nrrd, err));
    if (parts.axis_units.at)
        OPR_TRY(take_units(parts.axis_units, false, nrrd, err));
    if (parts.space_units.at)
        OPR_TRY(take_units(parts.space_units, true, nrrd, err));

    int64_t shape[] = {1, 1, 1, 1, 1};
    const NrrdAxisInfo *spatial[3] = {0};
    header->type = voxel_type(nrrd);
    OPR_TRY(assign_axes(input, text, nrrd, shape, payload->order, spatial, header, err));
    OPR_TRY(opr_header_set_shape(header, shape, err));
    if (*payload->order == 'c')
        opr_header_guess_rgb(header);
    take_other_axes(nrrd, header);
    opr_nrrd_take_keys(text, header);
    set_geometry(input, nrrd, spatial, header);
    OPR_TRY(set_encoding(io, payload, err));
    OPR_TRY(set_skips(parts.line_skip, parts.byte_skip, io, payload, err));
    if (parts.detached)
        return opr_payload_name_files(payload, input, parts.data_file, parts.rest, shape[2], err);
    return opr_payload_follow_header(payload, input, parts.rest, err);
}

static opr_status describe(const opr_input *input, opr_text text, opr_payload *payload,
                           opr_volume_params *header, opr_error *err)
{
    Nrrd *nrrd = nrrdNew();
    NrrdIoState *io = nrrdIoStateNew();
    const opr_status status = nrrd && io
                                  ? describe_with(input, text, nrrd, io, payload, header, err)
                                  : opr_fail_memory(err, sizeof *nrrd, "the header");
    if (io)
        nrrdIoStateNix(io);
    nrrdNuke(nrrd);
    return status;
}

opr_status opr_nrrd_open(const opr_input *input, const opr_open_params *params,
                         opr_volume_params *header, opr_error *err)
{
    (void)params;
    return opr_payload_open_described(input, describe, header, err);
}
