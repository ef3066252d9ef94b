// FreeSurfer's surfaces of triangles, such as lh.pial.
#include "base/matrix.h"
#include "io/formats.h"
#include "io/mesh/mesh.h"

bool opr_freesurfer_sniff(const opr_input *input)
{
    return !memcmp(input->head, "\xFF\xFF\xFE", 3);
}

static bool take_vector(opr_text footer, const char *name, double out[3])
{
    for (opr_text line, key; opr_text_line(&footer, &line);)
        if (opr_text_split(&line, '=', &key) && opr_text_is(opr_text_trim(key), name))
            return !opr_text_double(&line, out, NULL) && !opr_text_double(&line, out + 1, NULL) &&
                   !opr_text_double(&line, out + 2, NULL);
    return false;
}

// Vertices are measured from the centre of the volume that the surface was made from, as if its
// axes ran left, down and forward. The footer says how that volume really lies in the scanner,
// unless a tag says that the vertices are the scanner's already.
static opr_matrix find_to_scanner(const char *footer, const char *end)
{
    enum { USES_SCANNER = 2 };
    const opr_text text = {footer, end, footer};
    double x[3], y[3], z[3], centre[3];
    if ((end - footer >= 8 && opr_unpack(footer, 4, true) == USES_SCANNER &&
         opr_unpack(footer + 4, 4, true)) ||
        !opr_text_contains(text, "valid = 1") || !take_vector(text, "xras", x) ||
        !take_vector(text, "yras", y) || !take_vector(text, "zras", z) ||
        !take_vector(text, "cras", centre))
        return OPR_IDENTITY;
    return (opr_matrix){{-x[0], -x[1], -x[2], 0, z[0], z[1], z[2], 0, -y[0], -y[1], -y[2], 0,
                         centre[0], centre[1], centre[2], 1}};
}

opr_status opr_freesurfer_parse(char *bytes, size_t size, opr_mesh_builder *mesh, opr_error *err)
{
    if (size < 3 || memcmp(bytes, "\xFF\xFF\xFE", 3))
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "is no FreeSurfer surface of triangles; convert it with mris_convert");
    const char *end = bytes + size, *at = memmem(bytes, size, "\n\n", 2); // after a comment
    const size_t vertices = at && end - at >= 10 ? opr_unpack(at + 2, 4, true) : size;
    const size_t faces = at && end - at >= 10 ? opr_unpack(at + 6, 4, true) : size;
    if (!at || 10 + 12 * (vertices + faces) > (size_t)(end - at))
        return OPR_FAIL(err, OPR_ERR_FORMAT, "is too short for its vertices and faces" OPR_AGAIN);
    at += 10;
    const opr_matrix to_scanner = find_to_scanner(at + 12 * (vertices + faces), end);
    const bool mirrors = opr_matrix_determinant(&to_scanner) < 0;
    for (size_t i = 0; i < vertices; i++, at += 12) {
        const double own[] = {opr_unpack_float(at, true), opr_unpack_float(at + 4, true),
                              opr_unpack_float(at + 8, true)};
        double position[3];
        opr_matrix_map_point(&to_scanner, own, position);
        OPR_TRY(opr_mesh_add_vertex(mesh, position, err));
    }
    for (size_t i = 0; i < faces; i++, at += 12) {
        OPR_TRY(opr_mesh_advance(mesh, i, faces, err));
        for (size_t corner = 0; corner < 3; corner++)
            OPR_TRY(opr_mesh_add_corner(
                mesh, (int32_t)opr_unpack(at + 4 * (mirrors ? 2 - corner : corner), 4, true), err));
        OPR_TRY(opr_mesh_end_face(mesh, err));
    }
    mesh->tagged = OPR_SPACE_RAS;
    mesh->unit = OPR_UNIT_MM;
    return OPR_OK;
}
