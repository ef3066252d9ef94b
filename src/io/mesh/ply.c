// PLY, as ASCII or in either byte order: positions, colours, faces and triangle strips.
#include "io/formats.h"
#include "io/mesh/mesh.h"

#include <math.h>

typedef enum role {
    ROLE_X,
    ROLE_Y,
    ROLE_Z,
    ROLE_RED,
    ROLE_GREEN,
    ROLE_BLUE,
    ROLE_FACE,
    ROLE_STRIPS,
    ROLE_NONE
} role;

typedef struct property {
    opr_type type;
    opr_type count_type; // 0 unless it is a list
    role role;
} property;

typedef struct element {
    opr_text name;
    int64_t count;
    size_t first, properties;
    unsigned roles; // a bit for each role that one of its properties has
} element;

typedef struct parser {
    opr_text rest;
    bool has_format, ascii, big_endian;
    element *elements;
    size_t element_count, element_capacity;
    property *properties;
    size_t property_count, property_capacity;
    opr_mesh_builder *mesh;
    bool has_gaps; // points that are not finite
} parser;

static bool take_magic(opr_text *text)
{
    opr_text line;
    return opr_text_line(text, &line) && opr_text_is(line, "ply");
}

bool opr_ply_sniff(const opr_input *input)
{
    opr_text text = input->text;
    return take_magic(&text);
}

// ---- The header ----

static opr_status parse_type(opr_text word, opr_type *out, opr_error *err)
{
    static const opr_type_names names = {
        [OPR_I8] = "char int8",       [OPR_U8] = "uchar uint8", [OPR_I16] = "short int16",
        [OPR_U16] = "ushort uint16",  [OPR_I32] = "int int32",  [OPR_U32] = "uint uint32",
        [OPR_I64] = "int64",          [OPR_U64] = "uint64",     [OPR_F32] = "float float32",
        [OPR_F64] = "double float64",
    };
    *out = opr_type_named(word, names);
    return *out ? OPR_OK : opr_text_unexpected(word, "a type such as float", err);
}

static role role_of(opr_text element_name, opr_text name, bool list)
{
    static const char *const names[] = {
        "x", "y", "z", "red r diffuse_red", "green g diffuse_green", "blue b diffuse_blue"};
    for (role r = ROLE_X; r <= ROLE_BLUE && !list && opr_text_is(element_name, "vertex"); r++)
        if (opr_text_among(name, names[r]))
            return r;
    if (!list || !opr_text_among(name, "vertex_indices vertex_index"))
        return ROLE_NONE;
    if (opr_text_is(element_name, "face"))
        return ROLE_FACE;
    return opr_text_is(element_name, "tristrips") ? ROLE_STRIPS : ROLE_NONE;
}

static opr_status add_property(parser *self, opr_text line, opr_error *err)
{
    property found = {0};
    opr_text word;
    opr_text_word(&line, &word);
    if (opr_text_is(word, "list")) {
        opr_text_word(&line, &word);
        OPR_TRY(parse_type(word, &found.count_type, err));
        opr_text_word(&line, &word);
    }
    OPR_TRY(parse_type(word, &found.type, err));
    opr_text_word(&line, &word);
    element *owner = &self->elements[self->element_count - 1];
    found.role = role_of(owner->name, word, found.count_type != 0);
    OPR_TRY(opr_reserve(&self->properties, &self->property_capacity, self->property_count + 1,
                        sizeof found, err));
    self->properties[self->property_count++] = found;
    owner->properties++;
    owner->roles |= 1U << found.role;
    return OPR_OK;
}

static opr_status add_element(parser *self, opr_text line, opr_error *err)
{
    element found = {.first = self->property_count};
    opr_text_word(&line, &found.name);
    if (!opr_parse_integer(opr_text_trim(line), &found.count) || found.count < 0)
        return opr_text_unexpected(opr_text_trim(line), "a count", err);
    OPR_TRY(opr_reserve(&self->elements, &self->element_capacity, self->element_count + 1,
                        sizeof found, err));
    self->elements[self->element_count++] = found;
    return OPR_OK;
}

static opr_status set_format(parser *self, opr_text line, opr_error *err)
{
    opr_text word;
    opr_text_word(&line, &word);
    self->ascii = opr_text_is(word, "ascii");
    self->big_endian = opr_text_is(word, "binary_big_endian");
    self->has_format = self->ascii || self->big_endian || opr_text_is(word, "binary_little_endian");
    return self->has_format ? OPR_OK : opr_text_unexpected(word, "a PLY format", err);
}

static opr_status parse_header(parser *self, opr_error *err)
{
    if (!take_magic(&self->rest))
        return OPR_FAIL(err, OPR_ERR_FORMAT, "does not start like a PLY file" OPR_AGAIN);
    opr_text line, word;
    while (opr_text_line(&self->rest, &line)) {
        opr_text_word(&line, &word);
        if (opr_text_is(word, "end_header"))
            return self->has_format ? OPR_OK : opr_text_unexpected(word, "a format line", err);
        if (opr_text_is(word, "format"))
            OPR_TRY(set_format(self, line, err));
        else if (opr_text_is(word, "element"))
            OPR_TRY(add_element(self, line, err));
        else if (opr_text_is(word, "property") && self->element_count)
            OPR_TRY(add_property(self, line, err));
        else
            opr_mesh_read_tag(self->mesh, line);
    }
    return opr_text_unexpected(line, "end_header", err);
}

// ---- The data ----

static double to_double(uint64_t bits, opr_type type)
{
    const union {
        uint32_t bits;
        float value;
    } single = {(uint32_t)bits};
    const union {
        uint64_t bits;
        double value;
    } wide = {bits};
    switch (type) {
    case OPR_F32:
        return single.value;
    case OPR_F64:
        return wide.value;
    case OPR_I8:
        return (int8_t)bits;
    case OPR_I16:
        return (int16_t)bits;
    case OPR_I32:
        return (int32_t)bits;
    case OPR_I64:
        return (double)(int64_t)bits;
    default:
        return (double)bits;
    }
}

static opr_status take_value(parser *self, opr_type type, double *value, opr_error *err)
{
    if (self->ascii)
        return opr_text_double(&self->rest, value, err);
    const size_t size = opr_type_size(type);
    if (opr_text_size(self->rest) < size)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "is cut short in its data" OPR_AGAIN);
    *value = to_double(opr_unpack(self->rest.at, size, self->big_endian), type);
    self->rest.at += size;
    return OPR_OK;
}

static opr_status take_integer(parser *self, opr_type type, int64_t least, int64_t *integer,
                               opr_error *err)
{
    double value = 0;
    OPR_TRY(take_value(self, type, &value, err));
    if (!(value >= (double)least && value <= UINT32_MAX) || value != (double)(int64_t)value)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "has %g for a count or a vertex index" OPR_AGAIN,
                        value);
    *integer = (int64_t)value;
    return OPR_OK;
}

static opr_status read_face(parser *self, opr_type type, int64_t count, opr_error *err)
{
    for (int64_t i = 0, vertex = 0; i < count; i++) {
        OPR_TRY(take_integer(self, type, 0, &vertex, err));
        OPR_TRY(opr_mesh_add_corner(self->mesh, vertex, err));
    }
    return opr_mesh_end_face(self->mesh, err);
}

// An index of -1 starts a new strip. Every other triangle is turned over to keep the winding.
static opr_status read_strips(parser *self, opr_type type, int64_t count, opr_error *err)
{
    int64_t corners[3] = {0};
    for (int64_t i = 0, length = 0; i < count; i++) {
        OPR_TRY(take_integer(self, type, -1, &corners[2], err));
        length = corners[2] < 0 ? 0 : length + 1;
        for (int corner = 0; corner < 3 && length >= 3; corner++)
            OPR_TRY(opr_mesh_add_corner(self->mesh, corners[corner], err));
        OPR_TRY(opr_mesh_end_face(self->mesh, err));
        corners[length % 2 ? 0 : 1] = corners[2];
    }
    return OPR_OK;
}

static opr_status read_property(parser *self, const property *p, double *vertex, opr_error *err)
{
    int64_t count = 1;
    if (p->count_type)
        OPR_TRY(take_integer(self, p->count_type, 0, &count, err));
    if (p->role == ROLE_FACE)
        return read_face(self, p->type, count, err);
    if (p->role == ROLE_STRIPS)
        return read_strips(self, p->type, count, err);
    double unused = 0;
    for (int64_t i = 0; i < count; i++)
        OPR_TRY(take_value(self, p->type, p->role <= ROLE_BLUE ? &vertex[p->role] : &unused, err));
    if (p->role >= ROLE_RED && p->role <= ROLE_BLUE && p->type != OPR_F32 && p->type != OPR_F64)
        vertex[p->role] /= p->type == OPR_U16 ? UINT16_MAX : UINT8_MAX;
    return OPR_OK;
}

static opr_status read_element(parser *self, const element *e, opr_error *err)
{
    const unsigned xyz = 1U << ROLE_X | 1U << ROLE_Y | 1U << ROLE_Z;
    const unsigned rgb = 1U << ROLE_RED | 1U << ROLE_GREEN | 1U << ROLE_BLUE;
    const bool vertices = opr_text_is(e->name, "vertex");
    if (vertices && (e->roles & xyz) != xyz)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "its vertices lack x, y or z" OPR_AGAIN);
    for (int64_t i = 0; i < e->count && e->properties; i++) {
        OPR_TRY(opr_mesh_advance_to(self->mesh, self->rest, err));
        double vertex[ROLE_BLUE + 1] = {0};
        for (size_t p = e->first; p < e->first + e->properties; p++)
            OPR_TRY(read_property(self, &self->properties[p], vertex, err));
        // Depth cameras write a point for every pixel, with NaN where there was no measurement.
        if (self->mesh->is_cloud && vertices &&
            !isfinite(vertex[ROLE_X] + vertex[ROLE_Y] + vertex[ROLE_Z])) {
            self->has_gaps = true;
            continue;
        }
        if (vertices)
            OPR_TRY(opr_mesh_add_vertex(self->mesh, vertex, err));
        if ((e->roles & rgb) == rgb)
            OPR_TRY(opr_mesh_color_vertex(self->mesh, vertex + ROLE_RED, err));
    }
    return OPR_OK;
}

static opr_status parse(parser *self, opr_error *err)
{
    OPR_TRY(parse_header(self, err));
    self->mesh->is_cloud = true;
    for (size_t i = 0; i < self->element_count; i++)
        if (self->elements[i].count && opr_text_among(self->elements[i].name, "face tristrips"))
            self->mesh->is_cloud = false;
    for (size_t i = 0; i < self->element_count; i++)
        OPR_TRY(read_element(self, &self->elements[i], err));
    if (self->has_gaps)
        opr_mesh_note(self->mesh, "its points without finite coordinates are left out");
    if (opr_text_size(opr_text_trim(self->rest)))
        return OPR_FAIL(err, OPR_ERR_FORMAT, "holds more data than its header counts" OPR_AGAIN);
    return OPR_OK;
}

opr_status opr_ply_parse(char *bytes, size_t size, opr_mesh_builder *mesh, opr_error *err)
{
    parser self = {.rest = opr_text_of(bytes, size), .mesh = mesh};
    const opr_status status = parse(&self, err);
    free(self.elements);
    free(self.properties);
    return status;
}
