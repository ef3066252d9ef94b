// VTK's XML files. The XML is parsed only to learn where in the file each array lies.
#include "io/volume/xml.h"
#include "io/formats.h"
#include "io/volume/vtk/cursor.h"
#include "io/volume/vtk/image.h"

#include <expat.h>

enum { CHUNK_BYTES = 1 << 16 };

// How deep the elements lie, with VTKFile at 1.
enum { ROOT = 1, DATASET, PIECE, ATTRIBUTES, ARRAY };

typedef struct parser {
    XML_Parser xml;
    opr_vtk_image *image;
    const opr_input *input;
    bool is_parallel;
    size_t first;      // of the image's arrays that are this file's
    opr_vtk_role role; // of the next array
    int64_t counts[3]; // of the piece's points, polygons and strips
    opr_status status;
    opr_error *err;
    bool stopped;
    int depth, followed; // `followed` is the depth of the innermost element that matters
    char scalars[OPR_VTK_NAME_BYTES];
    opr_vtk_array array;
    int64_t whole_extent[6];
    uint64_t appended; // just past the AppendedData tag, or 0
    opr_vtk_storage appended_storage;
} parser;

bool opr_vtk_is_xml(const opr_input *input)
{
    opr_text text = opr_text_trim(input->text);
    return opr_text_contains(text, "<VTKFile") && opr_text_skip(&text, "<");
}

bool opr_vtk_is_xml_surface(const opr_input *input)
{
    return opr_vtk_is_xml(input) && (opr_text_contains(input->text, "PolyData\"") ||
                                     opr_text_contains(input->text, "PolyData'"));
}

// ---- Attributes ----

static opr_status fail_attribute(const char **pairs, const char *name, const char *wanted,
                                 opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_FORMAT,
                    "has %s=\"%.80s\" where it needs %s; correct it or export the file again", name,
                    opr_xml_attribute(pairs, name, ""), wanted);
}

// Fills `doubles` or `integers`, and leaves them as they are if the attribute is absent.
static opr_status get_numbers(const char **pairs, const char *name, int count, double *doubles,
                              int64_t *integers, opr_error *err)
{
    const char *value = opr_xml_attribute(pairs, name, NULL);
    if (!value)
        return OPR_OK;
    opr_text text = opr_text_string(value), word;
    bool valid = true;
    for (int i = 0; i < count && valid; i++)
        valid = opr_text_word(&text, &word) && (doubles ? opr_parse_double(word, &doubles[i])
                                                        : opr_parse_integer(word, &integers[i]));
    if (valid && !opr_text_word(&text, &word))
        return OPR_OK;
    char wanted[64];
    snprintf(wanted, sizeof wanted, "%d %s%s", count,
             doubles ? "numbers with decimal points" : "whole number",
             doubles || count == 1 ? "" : "s");
    return fail_attribute(pairs, name, wanted, err);
}

// Finds the attribute among `count` choices, of which the first is the default.
static opr_status get_choice(const char **pairs, const char *name, const char *const *choices,
                             int count, int *choice, opr_error *err)
{
    const opr_text value = opr_text_string(opr_xml_attribute(pairs, name, choices[0]));
    char wanted[160] = "";
    for (*choice = 0; *choice < count; ++*choice) {
        if (opr_text_is(value, choices[*choice]))
            return OPR_OK;
        const size_t used = strlen(wanted);
        snprintf(wanted + used, sizeof wanted - used, "%s%s", used ? " or " : "", choices[*choice]);
    }
    return fail_attribute(pairs, name, wanted, err);
}

// ---- Elements ----

static opr_status begin_file(parser *self, const char **pairs, opr_error *err)
{
    static const char *const orders[] = {"LittleEndian", "BigEndian"};
    static const char *const counts[] = {"UInt32", "UInt64"};
    static const char *const codecs[] = {"", "vtkZLibDataCompressor", "vtkLZ4DataCompressor",
                                         "vtkLZMADataCompressor"};
    const char *kind = opr_xml_attribute(pairs, "type", "");
    static const char *const kinds[] = {"ImageData PImageData", "RectilinearGrid PRectilinearGrid",
                                        "PolyData PPolyData"};
    size_t known = 0;
    while (known < OPR_COUNT(kinds) && !opr_text_among(opr_text_string(kind), kinds[known]))
        known++;
    if (known == OPR_COUNT(kinds))
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "is a VTK file of type \"%.40s\", which is not supported; " OPR_RESAMPLE,
                        kind);
    self->is_parallel = !opr_text_is(opr_text_string(kind), "PolyData") && opr_lower(*kind) == 'p';
    if (self->image->files.count && (self->is_parallel || known != self->image->kind))
        return OPR_FAIL(err, OPR_ERR_FORMAT, "is no piece of the file that lists it" OPR_AGAIN);
    self->image->kind = (opr_vtk_kind)known;
    int order = 0, wide = 0, codec = 0;
    OPR_TRY(get_choice(pairs, "byte_order", orders, 2, &order, err));
    OPR_TRY(get_choice(pairs, "header_type", counts, 2, &wide, err));
    OPR_TRY(get_choice(pairs, "compressor", codecs, 4, &codec, err));
    self->array.framing = (opr_vtk_framing){(opr_vtk_codec)codec, wide ? 8 : 4, order == 1};
    return OPR_OK;
}

static opr_status begin_image(parser *self, const char **pairs, opr_error *err)
{
    if (self->image->kind == OPR_VTK_SURFACE)
        return OPR_OK;
    if (!opr_xml_attribute(pairs, "WholeExtent", NULL))
        return fail_attribute(pairs, "WholeExtent", "6 whole numbers", err);
    OPR_TRY(get_numbers(pairs, "WholeExtent", 6, NULL, self->whole_extent, err));
    OPR_TRY(get_numbers(pairs, "Origin", 3, self->image->origin, NULL, err));
    OPR_TRY(get_numbers(pairs, "Spacing", 3, self->image->spacing, NULL, err));
    return get_numbers(pairs, "Direction", 9, self->image->direction, NULL, err);
}

static void take_role(parser *self)
{
    opr_vtk_array *array = &self->array;
    array->role = self->role;
    array->tuples = array->cells ? -1 : self->counts[0];
    if (self->role >= OPR_VTK_X && self->role <= OPR_VTK_Z)
        self->role = self->role == OPR_VTK_Z ? OPR_VTK_UNUSED : self->role + 1;
    if (self->role == OPR_VTK_POLYGONS || self->role == OPR_VTK_STRIPS) {
        const bool is_offsets = !strcmp(array->name, "offsets");
        array->role += is_offsets;
        array->tuples = is_offsets ? self->counts[self->role == OPR_VTK_STRIPS ? 2 : 1] : -1;
    }
    if (self->role == OPR_VTK_SPACE) { // a string is its bytes, and a zero
        array->role = strcmp(array->name, "SPACE") ? OPR_VTK_UNUSED : OPR_VTK_SPACE;
        array->type = OPR_U8;
    }
}

static opr_status begin_piece(parser *self, const char **pairs, opr_error *err)
{
    static const char *const names[] = {"NumberOfPoints", "NumberOfPolys", "NumberOfStrips"};
    if (self->is_parallel) {
        const char *source = opr_xml_attribute(pairs, "Source", NULL);
        return source ? opr_paths_add(&self->image->files, self->input->path,
                                      opr_text_string(source), err)
                      : OPR_OK;
    }
    self->array.piece++;
    for (int i = 0; i < 3; i++) {
        self->counts[i] = 0;
        OPR_TRY(get_numbers(pairs, names[i], 1, NULL, &self->counts[i], err));
    }
    self->image->has_lines |= strcmp(opr_xml_attribute(pairs, "NumberOfLines", "0"), "0") != 0;
    memcpy(self->array.extent, self->whole_extent, sizeof self->whole_extent);
    return get_numbers(pairs, "Extent", 6, NULL, self->array.extent, err);
}

static opr_vtk_role role_within(const char *element)
{
    return !strcmp(element, "Coordinates") ? OPR_VTK_X
           : !strcmp(element, "Points")    ? OPR_VTK_POINTS
           : !strcmp(element, "Polys")     ? OPR_VTK_POLYGONS
           : !strcmp(element, "Strips")    ? OPR_VTK_STRIPS
                                           : OPR_VTK_VALUES;
}

static opr_status begin_array(parser *self, const char **pairs, opr_error *err)
{
    static const opr_type_names types = {
        [OPR_U8] = "UInt8",    [OPR_I8] = "Int8",     [OPR_U16] = "UInt16", [OPR_I16] = "Int16",
        [OPR_U32] = "UInt32",  [OPR_I32] = "Int32",   [OPR_U64] = "UInt64", [OPR_I64] = "Int64",
        [OPR_F32] = "Float32", [OPR_F64] = "Float64",
    };
    static const char *const formats[] = {"ascii", "binary", "appended"};
    opr_vtk_array *array = &self->array;
    snprintf(array->name, sizeof array->name, "%s", opr_xml_attribute(pairs, "Name", ""));
    snprintf(array->type_name, sizeof array->type_name, "%s", opr_xml_attribute(pairs, "type", ""));
    array->type = opr_type_named(opr_text_string(array->type_name), types);
    array->active = *self->scalars && !strcmp(array->name, self->scalars);
    array->components = 1;
    array->step = 0;
    array->wrapped = false;
    int format = 0;
    int64_t offset = 0;
    OPR_TRY(get_numbers(pairs, "NumberOfComponents", 1, NULL, &array->components, err));
    OPR_TRY(get_numbers(pairs, "TimeStep", 1, NULL, &array->step, err));
    OPR_TRY(get_choice(pairs, "format", formats, 3, &format, err));
    array->storage = format ? OPR_VTK_BASE64 : OPR_VTK_TEXT;
    array->appended = format == 2;
    if (array->appended)
        OPR_TRY(get_numbers(pairs, "offset", 1, NULL, &offset, err));
    take_role(self);
    array->start = (uint64_t)offset;
    array->end = 0;
    return OPR_OK;
}

static opr_status begin_appended(parser *self, const char **pairs, opr_error *err)
{
    static const char *const encodings[] = {"base64", "raw"};
    int raw = 0;
    OPR_TRY(get_choice(pairs, "encoding", encodings, 2, &raw, err));
    self->appended_storage = raw ? OPR_VTK_RAW : OPR_VTK_BASE64;
    self->appended =
        (uint64_t)(XML_GetCurrentByteIndex(self->xml) + XML_GetCurrentByteCount(self->xml));
    return OPR_OK;
}

static opr_status begin(parser *self, const char *name, const char **pairs, opr_error *err)
{
    static const char *const names[] = {
        [ROOT] = "VTKFile",
        [DATASET] = "ImageData RectilinearGrid PolyData PImageData PRectilinearGrid PPolyData",
        [PIECE] = "Piece",
        [ATTRIBUTES] = "PointData CellData Coordinates Points Polys Strips",
        [ARRAY] = "DataArray Array"};
    if (self->depth == DATASET && self->followed == ROOT && !strcmp(name, "AppendedData"))
        return begin_appended(self, pairs, err);
    // A surface's own data lie a level higher than those of its pieces.
    if (self->depth == PIECE && self->followed == DATASET && !strcmp(name, "FieldData") &&
        self->image->kind == OPR_VTK_SURFACE) {
        self->depth = self->followed = ATTRIBUTES;
        self->role = OPR_VTK_SPACE;
        return OPR_OK;
    }
    if (self->depth != self->followed + 1 || self->depth > ARRAY ||
        !opr_text_among(opr_text_string(name), names[self->depth]))
        return OPR_OK;
    switch (++self->followed) {
    case ROOT:
        return begin_file(self, pairs, err);
    case DATASET:
        return begin_image(self, pairs, err);
    case PIECE:
        return begin_piece(self, pairs, err);
    case ATTRIBUTES:
        self->role = role_within(name);
        self->array.cells = !strcmp(name, "CellData");
        snprintf(self->scalars, sizeof self->scalars, "%s",
                 opr_xml_attribute(pairs, "Scalars", ""));
        return OPR_OK;
    default:
        return begin_array(self, pairs, err);
    }
}

// Appended data need not be XML, so the parser must stop before them.
static void settle(parser *self, opr_status status)
{
    self->status = status;
    self->stopped = status != OPR_OK || self->appended;
    if (self->stopped)
        XML_StopParser(self->xml, XML_FALSE);
}

static void on_start(void *user, const char *name, const char **pairs)
{
    parser *self = user;
    self->depth++;
    if (!self->stopped)
        settle(self, begin(self, name, pairs, self->err));
}

static void on_end(void *user, const char *name)
{
    (void)name;
    parser *self = user;
    if (self->stopped || self->depth-- != self->followed)
        return;
    if (self->followed-- == ARRAY) {
        settle(self, opr_vtk_add(self->image, &self->array, self->err));
    } else if (self->role == OPR_VTK_SPACE) {
        self->depth = self->followed = DATASET;
        self->role = OPR_VTK_UNUSED;
    }
}

static void on_text(void *user, const char *letters, int length)
{
    parser *self = user;
    opr_vtk_array *array = &self->array;
    if (self->depth != ARRAY || self->followed != ARRAY || array->appended)
        return;
    const opr_text text = opr_text_trim((opr_text){letters, letters + length, letters});
    const size_t size = opr_text_size(text);
    if (!size)
        return;
    const uint64_t start = (uint64_t)(XML_GetCurrentByteIndex(self->xml) + (text.at - letters));
    if (!array->end)
        array->start = start;
    else if (start != array->end)
        array->wrapped = true;
    array->wrapped |= memchr(text.at, ' ', size) || memchr(text.at, '\t', size);
    array->end = start + size;
}

// Arrays are located by their offset in the file, which text expanded from an entity does not have.
// So an internal DTD subset is refused.
static void on_doctype(void *user, const char *name, const char *system, const char *public,
                       int has_subset)
{
    (void)name, (void)system, (void)public;
    parser *self = user;
    if (has_subset)
        settle(self, OPR_FAIL(self->err, OPR_ERR_UNSUPPORTED,
                              "has a document type of its own, which is not supported; remove it"));
}

// ---- The file ----

static opr_status parse(parser *self, const opr_file *file, const opr_progress *progress,
                        opr_error *err)
{
    XML_SetUserData(self->xml, self);
    XML_SetElementHandler(self->xml, on_start, on_end);
    XML_SetCharacterDataHandler(self->xml, on_text);
    XML_SetStartDoctypeDeclHandler(self->xml, on_doctype);
    for (uint64_t at = 0; at < file->size; at += CHUNK_BYTES) {
        const size_t size = opr_min(file->size - at, CHUNK_BYTES);
        void *buffer = XML_GetBuffer(self->xml, (int)size);
        if (!buffer)
            return opr_fail_memory(err, size, "the XML");
        if (at)
            OPR_TRY(opr_advance(progress, at, file->size, err));
        OPR_TRY(opr_file_read(file, at, buffer, size, err));
        const bool parsed = XML_ParseBuffer(self->xml, (int)size, at + size == file->size);
        if (self->stopped)
            return self->status;
        if (!parsed)
            return OPR_FAIL(err, OPR_ERR_FORMAT,
                            "its XML is cut short or damaged at line %lu (%s)" OPR_AGAIN,
                            (unsigned long)XML_GetCurrentLineNumber(self->xml),
                            XML_ErrorString(XML_GetErrorCode(self->xml)));
    }
    return OPR_OK;
}

// Finds the bytes between the underscore and the closing tags.
static opr_status find_appended(const opr_file *file, uint64_t *start, uint64_t *end,
                                opr_error *err)
{
    char tail[1024];
    const size_t size = opr_min(file->size - *start, sizeof tail);
    OPR_TRY(opr_file_read(file, file->size - size, tail, size, err));
    const char *closing = memmem(tail, size, "</AppendedData", strlen("</AppendedData"));
    if (!closing || !opr_text_contains((opr_text){closing, tail + size, tail}, "</VTKFile>"))
        return OPR_FAIL(err, OPR_ERR_FORMAT, "is cut short before its closing tags" OPR_AGAIN);
    *end = file->size - size + (uint64_t)(closing - tail);

    opr_cursor cursor = {.file = file, .progress = &(opr_progress){0}, .position = *start};
    while (opr_is_space(opr_cursor_peek(&cursor)))
        cursor.position++;
    *start = cursor.position + 1;
    if (opr_cursor_peek(&cursor) == '_')
        return OPR_OK;
    return opr_cursor_outcome(
        &cursor, OPR_FAIL(err, OPR_ERR_FORMAT, "its appended data lack the leading _" OPR_AGAIN),
        err);
}

static opr_status place_appended(parser *self, const opr_file *file, opr_error *err)
{
    uint64_t start = self->appended, end = 0;
    for (size_t i = self->first; i < self->image->count; i++) {
        opr_vtk_array *array = &self->image->arrays[i];
        if (!array->appended)
            continue;
        if (!end && self->appended)
            OPR_TRY(find_appended(file, &start, &end, err));
        if (start >= end || array->start >= end - start)
            return OPR_FAIL(err, OPR_ERR_FORMAT,
                            "the appended data do not reach the array \"%.60s\"" OPR_AGAIN,
                            array->name);
        array->storage = self->appended_storage;
        array->start += start;
        array->end = end;
    }
    return OPR_OK;
}

static opr_status parse_file(const opr_input *input, const opr_file *file, size_t index,
                             opr_vtk_image *image, opr_error *err)
{
    parser self = {XML_ParserCreate(NULL), image, input, .first = image->count, .err = err};
    if (!self.xml)
        return opr_fail_memory(err, CHUNK_BYTES, "the XML");
    self.array.file = index;
    self.array.piece = image->count ? image->arrays[image->count - 1].piece : 0;
    const opr_status status = parse(&self, file, &input->progress, err);
    XML_ParserFree(self.xml);
    return status == OPR_OK ? place_appended(&self, file, err) : status;
}

opr_status opr_vtk_parse_xml(const opr_input *input, opr_vtk_image *image, opr_error *err)
{
    OPR_TRY(parse_file(input, &input->file, 0, image, err));
    if (image->files.count)
        image->count = 0;
    for (size_t i = 0; i < image->files.count; i++) {
        opr_file file;
        opr_status status = opr_file_open(image->files.items[i], &file, err);
        if (status == OPR_OK)
            status = parse_file(input, &file, i, image, err);
        opr_file_close(&file);
        OPR_TRY(opr_blame(opr_base_name(image->files.items[i]), status, err));
    }
    return OPR_OK;
}
