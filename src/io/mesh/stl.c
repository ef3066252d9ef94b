// STL, binary and ASCII. Every facet has vertices of its own.
#include "io/formats.h"
#include "io/mesh/mesh.h"

#include <inttypes.h>

enum { TITLE_BYTES = 80, HEADER_BYTES = 84, FACET_BYTES = 50, NORMAL_BYTES = 12 };

static uint64_t facet_count(const char *header)
{
    return opr_unpack(header + TITLE_BYTES, 4, false);
}

// The title of a binary STL often starts with "solid" too. A file size that matches the facet count
// is the more reliable test.
static bool has_binary_size(const char *header, uint64_t size)
{
    return size > HEADER_BYTES && size == HEADER_BYTES + facet_count(header) * FACET_BYTES;
}

static bool looks_ascii(opr_text text)
{
    text = opr_text_trim(text);
    return !memchr(text.at, '\0', opr_min(opr_text_size(text), OPR_HEAD_BYTES / 2)) &&
           opr_text_skip(&text, "solid");
}

bool opr_stl_sniff(const opr_input *input)
{
    return has_binary_size(input->head, input->file.size) || looks_ascii(input->text);
}

bool opr_stl_is_binary(const opr_input *input)
{
    return has_binary_size(input->head, input->file.size) || !looks_ascii(input->text);
}

static opr_status add_corner_at_new_vertex(opr_mesh_builder *mesh, opr_error *err)
{
    return opr_mesh_add_corner(mesh, (int64_t)mesh->vertex_count - 1, err);
}

static opr_status add_binary_facet(const char *facet, opr_mesh_builder *mesh, opr_error *err)
{
    float corners[3][3];
    memcpy(corners, facet + NORMAL_BYTES, sizeof corners);
    if (OPR_HOST_BIG_ENDIAN)
        opr_swap_bytes(corners, 9, sizeof(float));
    for (int i = 0; i < 3; i++) {
        const double position[] = {corners[i][0], corners[i][1], corners[i][2]};
        OPR_TRY(opr_mesh_add_vertex(mesh, position, err));
        OPR_TRY(add_corner_at_new_vertex(mesh, err));
    }
    return opr_mesh_end_face(mesh, err);
}

static opr_status parse_binary(const char *bytes, size_t size, opr_mesh_builder *mesh,
                               opr_error *err)
{
    const uint64_t count = size < HEADER_BYTES ? 0 : facet_count(bytes);
    const uint64_t needed = HEADER_BYTES + count * FACET_BYTES;
    // Some writers pad the file, but room for another facet means that the count is wrong.
    if (size < needed || size - needed >= FACET_BYTES)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "has %zu bytes where a binary STL of %" PRIu64
                        " triangles has %" PRIu64 OPR_AGAIN,
                        size, count, needed);
    opr_mesh_read_tag(mesh, opr_text_of(bytes, TITLE_BYTES));
    OPR_TRY(opr_reserve(&mesh->positions, &mesh->vertex_capacity, 3 * count,
                        sizeof *mesh->positions, err));
    OPR_TRY(opr_reserve(&mesh->triangles, &mesh->triangle_capacity, count, sizeof *mesh->triangles,
                        err));
    for (uint64_t i = 0; i < count; i++) {
        OPR_TRY(opr_mesh_advance(mesh, i, count, err));
        OPR_TRY(add_binary_facet(bytes + HEADER_BYTES + i * FACET_BYTES, mesh, err));
    }
    return OPR_OK;
}

static opr_status expect(opr_text *text, const char *keyword, opr_error *err)
{
    opr_text word;
    opr_text_word(text, &word);
    return opr_text_is(word, keyword) ? OPR_OK : opr_text_unexpected(word, keyword, err);
}

static opr_status parse_facet(opr_text *text, opr_mesh_builder *mesh, opr_error *err)
{
    // The normal goes unread: writers leave it out or fill it with things like "-1.#IND".
    opr_text word;
    for (int i = 0; opr_text_word(text, &word) && !opr_text_is(word, "outer"); i++)
        if (i == 4)
            return opr_text_unexpected(word, "outer loop", err);
    OPR_TRY(expect(text, "loop", err));
    while (opr_text_word(text, &word) && opr_text_is(word, "vertex")) {
        OPR_TRY(opr_mesh_parse_vertex(mesh, text, err));
        OPR_TRY(add_corner_at_new_vertex(mesh, err));
    }
    if (mesh->corners < 3 || !opr_text_is(word, "endloop"))
        return opr_text_unexpected(word, mesh->corners < 3 ? "vertex" : "endloop", err);
    OPR_TRY(expect(text, "endfacet", err));
    return opr_mesh_end_face(mesh, err);
}

static opr_status parse_ascii(opr_text text, opr_mesh_builder *mesh, opr_error *err)
{
    bool in_solid = false;
    opr_text word, name;
    while (opr_text_word(&text, &word)) {
        OPR_TRY(opr_mesh_advance_to(mesh, text, err));
        name = word;
        if (in_solid && opr_text_is(word, "facet")) {
            OPR_TRY(parse_facet(&text, mesh, err));
        } else if (opr_text_skip(&name, in_solid ? "endsolid" : "solid")) {
            in_solid = !in_solid;
            opr_text_line(&text, &name);
            opr_mesh_read_tag(mesh, name);
        } else {
            return opr_text_unexpected(word, in_solid ? "facet or endsolid" : "solid", err);
        }
    }
    return in_solid ? opr_text_unexpected(word, "endsolid", err) : OPR_OK;
}

opr_status opr_stl_parse(char *bytes, size_t size, opr_mesh_builder *mesh, opr_error *err)
{
    const opr_text text = opr_text_of(bytes, size);
    if (has_binary_size(bytes, size) || !looks_ascii(text))
        return parse_binary(bytes, size, mesh, err);
    return parse_ascii(text, mesh, err);
}
