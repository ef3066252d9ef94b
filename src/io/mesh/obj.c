// Wavefront OBJ: positions, colours and faces. Normals, textures, materials and lines are not read.
#include "io/formats.h"
#include "io/mesh/mesh.h"

bool opr_obj_sniff(const opr_input *input)
{
    opr_text text = input->text, line, word;
    while (opr_text_line(&text, &line)) {
        if (!opr_text_word(&line, &word) || *word.at == '#' ||
            opr_text_among(word, "mtllib usemtl o g s"))
            continue;
        double coordinate = 0;
        bool vertex = opr_text_is(word, "v");
        for (int axis = 0; axis < 3; axis++)
            vertex &= opr_text_double(&line, &coordinate, NULL) == OPR_OK;
        return vertex;
    }
    return false;
}

// One more number after the position is a weight, and three or more are a colour.
static opr_status parse_vertex(opr_text line, opr_mesh_builder *mesh, opr_error *err)
{
    OPR_TRY(opr_mesh_parse_vertex(mesh, &line, err));
    double color[3];
    opr_text word;
    for (int i = 0; i < 3; i++)
        if (!opr_text_word(&line, &word) || !opr_parse_double(word, &color[i]))
            return OPR_OK;
    return opr_mesh_color_vertex(mesh, color, err);
}

static opr_status parse_face(opr_text line, opr_mesh_builder *mesh, opr_error *err)
{
    opr_text word, number;
    while (opr_text_word(&line, &word) && *word.at != '#') {
        opr_text rest = word;
        int64_t index = 0;
        opr_text_split(&rest, '/', &number);
        if (!opr_parse_integer(number, &index) || !index)
            return opr_text_unexpected(word, "a vertex number, counted from 1,", err);
        const int64_t vertex = index > 0 ? index - 1 : (int64_t)mesh->vertex_count + index;
        OPR_TRY(opr_mesh_add_corner(mesh, vertex, err));
    }
    if (mesh->corners < 3)
        return opr_text_unexpected(word, "a face's third vertex", err);
    return opr_mesh_end_face(mesh, err);
}

opr_status opr_obj_parse(char *bytes, size_t size, opr_mesh_builder *mesh, opr_error *err)
{
    opr_text text = opr_text_of(bytes, size), line, word;
    if (memchr(text.at, '\0', opr_text_size(text)))
        return OPR_FAIL(err, OPR_ERR_FORMAT, "is not text, as a Wavefront OBJ must be" OPR_AGAIN);
    while (opr_text_line(&text, &line)) {
        OPR_TRY(opr_mesh_advance_to(mesh, text, err));
        if (!opr_text_word(&line, &word))
            continue;
        if (*word.at == '#') {
            opr_mesh_read_tag(mesh, (opr_text){word.at, line.end, line.file});
            continue;
        }
        // A backslash at the end of a line continues it.
        for (opr_text more; line.end[-1] == '\\' && opr_text_line(&text, &more);) {
            bytes[line.end - 1 - bytes] = ' ';
            line.end = more.end;
        }
        if (opr_text_is(word, "v"))
            OPR_TRY(parse_vertex(line, mesh, err));
        else if (opr_text_is(word, "f"))
            OPR_TRY(parse_face(line, mesh, err));
    }
    return OPR_OK;
}
