// Legacy VTK files: keywords, with arrays as text or big-endian bytes between them.
#include "io/formats.h"
#include "io/volume/vtk/cursor.h"
#include "io/volume/vtk/image.h"

#include <inttypes.h>

typedef struct parser {
    opr_cursor cursor;
    opr_vtk_image *image;
    bool binary, sized;
    bool has_scalars;    // in this section; the first are the active ones
    int64_t tuples;      // in this section, or 0 before the first
    opr_vtk_array array; // the latest
} parser;

bool opr_vtk_is_legacy(const opr_input *input)
{
    opr_text text = opr_text_trim(input->text);
    return opr_text_skip(&text, "# vtk DataFile");
}

// The kind of data set follows the version, the title and the encoding.
bool opr_vtk_is_legacy_surface(const opr_input *input)
{
    opr_text text = opr_text_trim(input->text), version, title, word;
    bool has_all = opr_text_line(&text, &version) && opr_text_line(&text, &title);
    for (int i = 0; i < 3; i++)
        has_all = has_all && opr_text_word(&text, &word);
    return opr_vtk_is_legacy(input) && has_all && opr_text_is(word, "POLYDATA");
}

// ---- Words ----

// Lines cannot be counted across binary data, so messages give the byte.
static opr_status unexpected(const parser *self, opr_text word, const char *wanted, opr_error *err)
{
    if (!opr_text_size(word))
        return OPR_FAIL(err, OPR_ERR_FORMAT, "is cut short where %s belongs" OPR_AGAIN, wanted);
    return OPR_FAIL(err, OPR_ERR_FORMAT,
                    "has \"%.*s\" before byte %" PRIu64 ", where %s belongs; correct it or export "
                    "the file again",
                    OPR_QUOTE(word), self->cursor.position, wanted);
}

static opr_status take_doubles(parser *self, int count, double *numbers, opr_error *err)
{
    for (int i = 0; i < count; i++) {
        const opr_text word = opr_cursor_word(&self->cursor);
        if (!opr_parse_double(word, &numbers[i]))
            return unexpected(self, word, "a number with a decimal point", err);
    }
    return OPR_OK;
}

static opr_status take_integer(parser *self, int64_t least, int64_t most, int64_t *number,
                               opr_error *err)
{
    const opr_text word = opr_cursor_word(&self->cursor);
    if (opr_parse_integer(word, number) && *number >= least && *number <= most)
        return OPR_OK;
    return unexpected(self, word, least < 0 ? "an index" : "a possible count", err);
}

static int hex_digit(int c)
{
    c = opr_lower(c);
    return opr_is_digit(c) ? c - '0' : c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

// Spaces and the like are written as %20.
static void take_name(parser *self)
{
    const opr_text word = opr_cursor_word(&self->cursor);
    size_t size = 0;
    for (const char *c = word.at; c < word.end && size + 1 < sizeof self->array.name; c++) {
        const bool escaped =
            *c == '%' && word.end - c > 2 && hex_digit(c[1]) >= 0 && hex_digit(c[2]) >= 0;
        self->array.name[size++] = (char)(escaped ? 16 * hex_digit(c[1]) + hex_digit(c[2]) : *c);
        c += escaped ? 2 : 0;
    }
    self->array.name[size] = '\0';
}

static opr_status take_type(parser *self, opr_error *err)
{
    static const opr_type_names names = {
        [OPR_U8] = "unsigned_char vtktypeuint8",    [OPR_I8] = "char signed_char vtktypeint8",
        [OPR_U16] = "unsigned_short vtktypeuint16", [OPR_I16] = "short vtktypeint16",
        [OPR_U32] = "unsigned_int vtktypeuint32",   [OPR_I32] = "int vtkIdType vtktypeint32",
        [OPR_U64] = "unsigned_long vtktypeuint64",  [OPR_I64] = "long vtktypeint64",
        [OPR_F32] = "float vtktypefloat32",         [OPR_F64] = "double vtktypefloat64",
    };
    const opr_text word = opr_cursor_word(&self->cursor);
    self->array.type = opr_type_named(word, names);
    snprintf(self->array.type_name, sizeof self->array.type_name, "%.*s",
             (int)opr_min(opr_text_size(word), 31), word.at);
    if (self->array.type || opr_text_among(word, "bit string utf8_string variant"))
        return OPR_OK;
    return unexpected(self, word, "a type such as float", err);
}

// ---- Passing over values ----

// The top two bits of a binary string's length say how many bytes the length has.
static bool skip_string(opr_cursor *cursor)
{
    const int first = opr_cursor_peek(cursor);
    if (first == EOF)
        return false;
    uint64_t length = (uint64_t)first & 63;
    for (int left = 8 >> (first >> 6); cursor->position++, --left;)
        length = length << 8 | (uint8_t)opr_cursor_peek(cursor);
    cursor->position += length;
    return cursor->position <= cursor->file->size;
}

static bool skip_values(parser *self, uint64_t count)
{
    opr_cursor *cursor = &self->cursor;
    const opr_text type = opr_text_string(self->array.type_name);
    const uint64_t left = cursor->file->size - cursor->position;
    if (count / 8 > left)
        return false;
    if (!self->array.type && !opr_text_is(type, "bit")) {
        bool whole = true;
        for (uint64_t i = 0; i < count && whole; i++)
            if (self->binary && !opr_text_is(type, "variant"))
                whole = skip_string(cursor);
            else if ((whole = opr_cursor_peek(cursor) != EOF))
                opr_cursor_line(cursor);
        return whole;
    }
    if (!self->binary)
        return count <= (left + 1) / 2 && opr_cursor_skip_words(cursor, count, UINT64_MAX) == count;
    const uint64_t bytes =
        self->array.type ? count * opr_type_size(self->array.type) : (count + 7) / 8;
    cursor->position += opr_min(bytes, left);
    return bytes <= left;
}

// Ends at an empty line, but a component without a name has an empty line too.
static void skip_metadata(parser *self)
{
    opr_cursor *cursor = &self->cursor;
    opr_cursor_line(cursor);
    for (opr_text line; opr_text_size(line = opr_cursor_line(cursor));)
        if (opr_text_is(line, "COMPONENT_NAMES"))
            for (int64_t i = 0; i < self->array.components && opr_cursor_peek(cursor) != EOF; i++)
                opr_cursor_line(cursor);
}

// Passes over the array that has just been described, and lists it if it lies on the grid.
static opr_status take_values(parser *self, int64_t tuples, bool listed, opr_error *err)
{
    opr_vtk_array *array = &self->array;
    if (self->binary || !array->type)
        opr_cursor_line(&self->cursor);
    array->start = self->cursor.position;
    array->tuples = tuples;
    uint64_t count = 0;
    if (__builtin_mul_overflow(tuples, array->components, &count) || !skip_values(self, count))
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "is cut short within the array \"%.60s\" of %" PRId64 " x %" PRId64
                        " values; check the size and type, or copy the file again",
                        array->name, tuples, array->components);
    array->end = self->cursor.position;
    if (listed)
        OPR_TRY(opr_vtk_add(self->image, array, err));
    if (opr_cursor_accept(&self->cursor, "METADATA"))
        skip_metadata(self);
    return OPR_OK;
}

// ---- Arrays ----

static void begin_array(parser *self, int64_t components, bool scalars)
{
    take_name(self);
    self->array.role = OPR_VTK_VALUES;
    self->array.components = components;
    self->array.storage = self->binary ? OPR_VTK_RAW : OPR_VTK_TEXT;
    self->array.active = scalars && !self->has_scalars;
    self->has_scalars |= scalars;
}

static opr_status take_components(parser *self, opr_error *err)
{
    return take_integer(self, 1, OPR_MAX_COUNT, &self->array.components, err);
}

static opr_status take_scalars(parser *self, opr_error *err)
{
    opr_cursor *cursor = &self->cursor;
    begin_array(self, 1, true);
    OPR_TRY(take_type(self, err));
    while (opr_cursor_peek(cursor) == ' ' || opr_cursor_peek(cursor) == '\t')
        cursor->position++;
    if (opr_is_digit(opr_cursor_peek(cursor)))
        OPR_TRY(take_components(self, err));
    // VTK requires this line. If it were optional, a file cut here could be read as binary values.
    const opr_text word = opr_cursor_word(cursor);
    double value = 0;
    if (!self->binary && opr_parse_double(word, &value))
        cursor->position -= opr_text_size(word);
    else if (opr_text_is(word, "LOOKUP_TABLE"))
        opr_cursor_word(cursor);
    else
        return unexpected(self, word, "LOOKUP_TABLE", err);
    return take_values(self, self->tuples, true, err);
}

static opr_status take_colors(parser *self, bool table, opr_error *err)
{
    int64_t tuples = self->tuples;
    begin_array(self, 4, !table);
    self->array.type = OPR_U8;
    if (!self->binary)
        self->array.storage = OPR_VTK_TEXT_COLORS;
    OPR_TRY(table ? take_integer(self, 0, INT64_MAX, &tuples, err) : take_components(self, err));
    return take_values(self, tuples, !table, err);
}

static opr_status take_field(parser *self, opr_error *err)
{
    int64_t count = 0, tuples = 0;
    opr_cursor_word(&self->cursor);
    OPR_TRY(take_integer(self, 0, INT32_MAX, &count, err));
    for (int64_t i = 0; i < count; i++) {
        begin_array(self, 1, false);
        if (!strcmp(self->array.name, "NULL_ARRAY"))
            continue;
        OPR_TRY(take_components(self, err));
        OPR_TRY(take_integer(self, 0, INT64_MAX, &tuples, err));
        OPR_TRY(take_type(self, err));
        OPR_TRY(take_values(self, tuples, tuples && tuples == self->tuples, err));
    }
    return OPR_OK;
}

static opr_status take_attribute(parser *self, opr_text keyword, opr_error *err)
{
    static const struct {
        const char *keywords;
        int components; // 0 where the file says
    } kinds[] = {{"VECTORS NORMALS", 3},
                 {"TENSORS", 9},
                 {"TENSORS6", 6},
                 {"GLOBAL_IDS PEDIGREE_IDS EDGE_FLAGS", 1},
                 {"TEXTURE_COORDINATES", 0}};
    if (opr_text_is(keyword, "SCALARS"))
        return take_scalars(self, err);
    if (opr_text_among(keyword, "COLOR_SCALARS LOOKUP_TABLE"))
        return take_colors(self, opr_text_is(keyword, "LOOKUP_TABLE"), err);
    for (size_t i = 0; i < OPR_COUNT(kinds); i++)
        if (opr_text_among(keyword, kinds[i].keywords)) {
            begin_array(self, kinds[i].components, false);
            if (!kinds[i].components)
                OPR_TRY(take_components(self, err));
            OPR_TRY(take_type(self, err));
            return take_values(self, self->tuples, true, err);
        }
    return unexpected(self, keyword, "the end of the values or a keyword such as SCALARS", err);
}

// ---- The grid ----

static opr_status begin_section(parser *self, bool cells, opr_error *err)
{
    if (!self->sized && self->image->kind != OPR_VTK_SURFACE)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "has no DIMENSIONS before its data; add them");
    self->array.cells = cells;
    self->has_scalars = false;
    OPR_TRY(take_integer(self, 0, INT64_MAX, &self->tuples, err));
    int64_t needed = 1;
    bool overflows = false;
    for (int axis = 0; axis < 3; axis++)
        overflows |= __builtin_mul_overflow(needed, opr_vtk_length(&self->array, axis), &needed);
    if (self->image->kind == OPR_VTK_SURFACE || (!overflows && needed == self->tuples))
        return OPR_OK;
    return OPR_FAIL(err, OPR_ERR_FORMAT,
                    "its %s count of %" PRId64
                    " does not match its DIMENSIONS; correct one of them",
                    cells ? "CELL_DATA" : "POINT_DATA", self->tuples);
}

static opr_status take_extent(parser *self, bool as_size, opr_error *err)
{
    int64_t *extent = self->array.extent;
    for (int axis = 0; axis < 3; axis++, extent += 2) {
        extent[0] = 0;
        if (!as_size)
            OPR_TRY(take_integer(self, INT32_MIN, INT32_MAX, &extent[0], err));
        OPR_TRY(take_integer(self, as_size ? 1 : extent[0], INT32_MAX, &extent[1], err));
        extent[1] -= as_size;
    }
    self->sized = true;
    return OPR_OK;
}

// An array without a name, whose type is the next word if it `has_type`.
static opr_status take_part(parser *self, opr_vtk_role role, int64_t tuples, bool has_type,
                            opr_error *err)
{
    opr_vtk_array *array = &self->array;
    array->role = role;
    array->components = role == OPR_VTK_POINTS ? 3 : 1;
    array->storage = self->binary ? OPR_VTK_RAW : OPR_VTK_TEXT;
    array->type = OPR_I32;
    snprintf(array->name, sizeof array->name, "%s",
             role <= OPR_VTK_POINTS ? "coordinates" : "cells");
    if (has_type)
        OPR_TRY(take_type(self, err));
    return take_values(self, tuples, true, err);
}

static opr_status take_coordinates(parser *self, opr_vtk_role role, opr_error *err)
{
    int64_t count = 0;
    OPR_TRY(take_integer(self, 0, INT32_MAX, &count, err));
    return take_part(self, role, count, true, err);
}

// Since version 5 the offsets are an array of their own.
static opr_status take_cells(parser *self, opr_vtk_role role, opr_error *err)
{
    int64_t cells = 0, size = 0;
    OPR_TRY(take_integer(self, 0, INT64_MAX, &cells, err));
    OPR_TRY(take_integer(self, 0, INT64_MAX, &size, err));
    if (!opr_cursor_accept(&self->cursor, "OFFSETS"))
        return take_part(self, role, size, false, err);
    OPR_TRY(take_part(self, role == OPR_VTK_UNUSED ? role : role + 1, cells, true, err));
    const opr_text word = opr_cursor_word(&self->cursor);
    if (!opr_text_is(word, "CONNECTIVITY"))
        return unexpected(self, word, "CONNECTIVITY", err);
    return take_part(self, role, size, true, err);
}

static opr_status take_statement(parser *self, opr_text keyword, opr_error *err)
{
    if (opr_text_among(keyword, "POINT_DATA CELL_DATA"))
        return begin_section(self, opr_text_is(keyword, "CELL_DATA"), err);
    if (opr_text_is(keyword, "FIELD"))
        return take_field(self, err);
    if (self->tuples)
        return take_attribute(self, keyword, err);
    if (opr_text_among(keyword, "X_COORDINATES Y_COORDINATES Z_COORDINATES"))
        return take_coordinates(self, (opr_vtk_role)(OPR_VTK_X + opr_lower(*keyword.at) - 'x'),
                                err);
    if (opr_text_is(keyword, "POINTS"))
        return take_coordinates(self, OPR_VTK_POINTS, err);
    self->image->has_lines |= opr_text_is(keyword, "LINES");
    if (opr_text_among(keyword, "VERTICES LINES"))
        return take_cells(self, OPR_VTK_UNUSED, err);
    if (opr_text_among(keyword, "POLYGONS TRIANGLE_STRIPS"))
        return take_cells(
            self, opr_text_is(keyword, "POLYGONS") ? OPR_VTK_POLYGONS : OPR_VTK_STRIPS, err);
    if (opr_text_among(keyword, "DIMENSIONS EXTENT"))
        return take_extent(self, opr_text_is(keyword, "DIMENSIONS"), err);
    if (opr_text_among(keyword, "SPACING ASPECT_RATIO"))
        return take_doubles(self, 3, self->image->spacing, err);
    if (opr_text_is(keyword, "ORIGIN"))
        return take_doubles(self, 3, self->image->origin, err);
    if (opr_text_is(keyword, "DIRECTION"))
        return take_doubles(self, 9, self->image->direction, err);
    return unexpected(self, keyword, "a keyword such as DIMENSIONS", err);
}

static opr_status take_preamble(parser *self, opr_error *err)
{
    opr_cursor *cursor = &self->cursor;
    opr_cursor_word(cursor); // the first line may follow empty ones
    opr_cursor_line(cursor);
    opr_cursor_line(cursor); // the title
    opr_text word = opr_cursor_word(cursor);
    self->binary = opr_text_is(word, "BINARY");
    if (!self->binary && !opr_text_is(word, "ASCII"))
        return unexpected(self, word, "ASCII or BINARY", err);
    word = opr_cursor_word(cursor);
    if (opr_text_is(word, "DATASET"))
        word = opr_cursor_word(cursor);
    self->image->kind = opr_text_is(word, "POLYDATA")           ? OPR_VTK_SURFACE
                        : opr_text_is(word, "RECTILINEAR_GRID") ? OPR_VTK_RECTILINEAR
                                                                : OPR_VTK_IMAGE;
    if (self->image->kind || opr_text_is(word, "STRUCTURED_POINTS"))
        return OPR_OK;
    if (!opr_text_among(word, "STRUCTURED_GRID UNSTRUCTURED_GRID FIELD "
                              "TABLE MULTIBLOCK MULTIPIECE PARTITIONED OVERLAPPING_AMR"))
        return unexpected(self, word, "DATASET STRUCTURED_POINTS", err);
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                    "holds a VTK %.*s, which is not supported; " OPR_RESAMPLE, OPR_QUOTE(word));
}

static opr_status parse(parser *self, opr_error *err)
{
    OPR_TRY(take_preamble(self, err));
    for (opr_text keyword; opr_text_size(keyword = opr_cursor_word(&self->cursor));)
        if (*keyword.at == '#')
            opr_cursor_line(&self->cursor);
        else
            OPR_TRY(take_statement(self, keyword, err));
    return OPR_OK;
}

opr_status opr_vtk_parse_legacy(const opr_input *input, opr_vtk_image *image, opr_error *err)
{
    if (!opr_vtk_is_legacy(input))
        return OPR_FAIL(err, OPR_ERR_FORMAT, "does not start with \"# vtk DataFile\"" OPR_AGAIN);
    parser self = {.cursor = {.file = &input->file, .progress = &input->progress}, .image = image};
    self.array.framing.big_endian = true;
    return opr_cursor_outcome(&self.cursor, parse(&self, err), err);
}
