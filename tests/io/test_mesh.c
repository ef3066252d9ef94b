#include "fixture.h"

#include <math.h>

static const float corners[3][3] = {{1, 2, 3}, {4, 2, 3}, {1, 6, -0.5F}};

#define FACET                                                                                      \
    "facet normal -1.#IND 0 0\r\n outer loop\r\n vertex 1 2 3\r\n vertex 4e0 +2 3.\r\n"            \
    " VERTEX 1 6 -.5\r\n endloop\r\nendfacet\r\n"
#define PLY_XYZ "property float x\nproperty float y\nproperty float z\n"
#define OBJ_POINTS "v 1 2 3\nv 4 2 3 1\nv 1 6 -0.5 0.1 0.2 0.3\n"

static opr_mesh *load(const char *path, opr_space space)
{
    opr_mesh *mesh = NULL;
    assert_ok(opr_mesh_load(path, opr_mesh_params(.space = space), &mesh, &err));
    require(mesh);
    return mesh;
}

// The file holds the one triangle, and is tagged as `tagged`.
static void assert_triangle(const char *path, opr_space tagged)
{
    for (opr_space asked = OPR_SPACE_DEFAULT; asked <= OPR_SPACE_RAS; asked++) {
        opr_mesh *mesh = load(path, asked);
        const bool ras = (asked ? asked : tagged) == OPR_SPACE_RAS;
        assert_int_equal(mesh->file_space, ras ? OPR_SPACE_RAS : OPR_SPACE_LPS);
        assert_int_equal(mesh->triangle_count, 1);
        for (int i = 0; i < 9; i++)
            assert_near(mesh->positions[3 * mesh->indices[i / 3] + i % 3],
                        corners[i / 3][i % 3] * (ras && i % 3 < 2 ? -1 : 1), 0);
        assert_near(mesh->low_mm[0], ras ? -4 : 1, 0);
        assert_near(mesh->high_mm[2], 3, 0);
        opr_mesh_destroy(&mesh);
        assert_null(mesh);
    }
}

static void stl_binary_and_ascii(void **state)
{
    (void)state;
    blob file = {0};
    add_integer(add_text(&file, "%-80s", "solid, but binary. SPACE=RAS"), 1, 4, false);
    for (int i = -3; i < 9; i++)
        add_float(&file, i < 0 ? NAN : corners[i / 3][i % 3], false);
    const char *path = save("A.STL", add_integer(&file, 0, 2, false));
    assert_triangle(path, OPR_SPACE_RAS);
    assert_survives_damage(path, path, OPR_FILE_MESH, 0);
    memcpy(file.bytes, "\xFF\xFE", 2); // a byte-order mark in the title does not make it text
    assert_triangle(save("marked.stl", &file), OPR_SPACE_RAS);

    path = scratch_text("b.stl", "\xEF\xBB\xBFsolid a SPACE=RAS\r\n" FACET "endsolid");
    assert_triangle(path, OPR_SPACE_RAS);
    assert_survives_damage(path, path, OPR_FILE_MESH, 0);
    assert_triangle(scratch_text("c", "solid\nendsolid\nsolid b\n" FACET "endsolid b\n"), 0);
}

static void utf16_meshes_are_recognised(void **state)
{
    (void)state;
    static const char16_t *const texts[] = {
        u"solid Schädel\r\n" FACET "endsolid",
        u"# 頭蓋骨\n" OBJ_POINTS "f 1 2 \\\n3\n",
        u"ply\nformat ascii 1.0\nelement vertex 3\n" PLY_XYZ "element face 1\n"
        "property list uchar int vertex_indices\nend_header\n1 2 3\n4 2 3\n1 6 -0.5\n3 0 1 2\n",
    };
    for (size_t i = 0; i < 2 * COUNT(texts); i++)
        assert_triangle(save("wide", add_utf16(&(blob){0}, texts[i / 2], i % 2)), 0);
}

static void obj_in_its_spellings(void **state)
{
    (void)state;
    const char *path = scratch_text("a.obj", "#SPACE=RAS\n" OBJ_POINTS "v 9 9 9\nf 1 2 3");
    assert_triangle(path, OPR_SPACE_RAS);
    assert_survives_damage(path, path, OPR_FILE_MESH, 0);
    assert_triangle(
        scratch_text("b", "o a\n" OBJ_POINTS "vn 0 0 1\nf -3//1 -2/1/1 \\\r\n -1 # x\n"), 0);
    assert_triangle(scratch_text("mac.obj", "v 1 2 3\rv 4 2 3\rv 1 6 -0.5\rf 1 2 3\r"), 0);
    assert_triangle(scratch_text("c.obj", "f 1/1 2/2 3/3\nl 1 2\n" OBJ_POINTS), 0);
}

static void ply_in_three_formats(void **state)
{
    (void)state;
    const char *formats[] = {"binary_little_endian", "binary_big_endian", "ascii"};
    for (int format = 0; format < 3; format++) {
        blob file = {0};
        add_text(&file,
                 "ply\r\nformat %s 1.0\r\ncomment SPACE=RAS\r\nelement vertex 3\r\n"
                 "property short quality\r\nproperty float x\r\nproperty float y\r\n"
                 "property float32 z\r\nelement nothing 9999999999\r\nelement face 1\r\n"
                 "property list uchar int vertex_indices\r\nproperty list uchar float uv\r\n"
                 "end_header\r\n",
                 formats[format]);
        if (format == 2) {
            add_text(&file, "0 1 2 3\n0 4 2 3\n0 1 6 -0.5\n3 0 1 2 1 0");
        } else {
            for (int i = 0; i < 9; i++)
                add_float(add_integer(&file, 7, i % 3 ? 0 : 2, format), corners[i / 3][i % 3],
                          format);
            add_integer(&file, 3, 1, format);
            for (int i = 0; i < 3; i++)
                add_integer(&file, i, 4, format);
            add_float(add_integer(&file, 1, 1, format), 0.5F, format);
        }
        const char *path = save("a.ply", &file);
        assert_triangle(path, OPR_SPACE_RAS);
        assert_survives_damage(path, path, OPR_FILE_MESH, 0);
    }
}

// The triangles, which lie in a plane of constant z, all face +z and add up to `area`.
static void assert_covers(const char *path, size_t triangles, double area)
{
    opr_mesh *mesh = load(path, 0);
    assert_int_equal(mesh->triangle_count, triangles);
    for (size_t i = 0; i < triangles; i++) {
        const uint32_t *index = mesh->indices + 3 * i;
        const float *a = mesh->positions + 3 * index[0], *b = mesh->positions + 3 * index[1];
        const float *c = mesh->positions + 3 * index[2];
        const double twice = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
        assert_true(twice >= 0);
        area -= twice / 2;
    }
    assert_near(area, 0, 0);
    opr_mesh_destroy(&mesh);
}

static void polygons_and_strips_are_covered_exactly(void **state)
{
    (void)state;
    for (int start = 0; start < 8; start++) {
        blob letter_u = {0};
        add_text(&letter_u, "v 0 0 0\nv 3 0 0\nv 3 3 0\nv 2 3 0\nv 2 1 0\nv 1 1 0\nv 1 3 0\n"
                            "v 0 3 0\nf");
        for (int i = 0; i < 8; i++)
            add_text(&letter_u, " %d", (start + i) % 8 + 1);
        assert_covers(save("u.obj", &letter_u), 6, 7);
    }
    assert_covers(scratch_text("strip.ply",
                               "ply\nformat ascii 1.0\nelement vertex 5\nproperty float x\n"
                               "property float y\nproperty float z\nelement tristrips 1\n"
                               "property list int int vertex_indices\nend_header\n"
                               "0 1 0 0 0 0 1 1 0 1 0 0 2 1 0\n9 0 1 2 3 4 -1 0 1 2\n"),
                  4, 2);
}

// The first vertex is orange, and the last white.
static void assert_colors(const char *path)
{
    opr_mesh *mesh = load(path, 0);
    require(mesh->colors);
    for (int i = 0; i < 3; i++) {
        assert_near(mesh->colors[i], i == 0 ? 1 : i == 1 ? 0.2 : 0, 1e-6);
        assert_near(mesh->colors[3 * mesh->vertex_count - 3 + i], 1, 0);
    }
    opr_mesh_destroy(&mesh);
}

static void colours_in_any_range(void **state)
{
    assert_colors(scratch_text("a.obj", "v 0 0 0 1 0.2 0\nv 1 0 0 1\nv 0 1 0\nf 1 2 3\n"));
    assert_colors(scratch_text("a.obj", "v 0 0 0 255 51 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"));
    const char *types[] = {"uchar", "ushort", "float"};
    const int full[] = {255, 65535, 1};
    for (int i = 0; i < 3; i++) {
        blob file = {0};
        add_text(&file,
                 "ply\nformat ascii 1.0\nelement vertex 2\nproperty %s blue\nproperty %s green\n"
                 "property %s red\n" PLY_XYZ "end_header\n0 %de-1 %d 0 0 0\n%d %d %d 1 1 1\n",
                 types[i], types[i], types[i], 2 * full[i], full[i], full[i], full[i], full[i]);
        assert_colors(save("a.ply", &file));
    }
}

static void a_ply_without_faces_is_a_cloud(void **state)
{
    const char *path =
        scratch_text("cloud.ply", "ply\nformat ascii 1.0\nelement vertex 3\n" PLY_XYZ
                                  "element face 0\nproperty list uchar int vertex_indices\n"
                                  "end_header\n1 2 3\nnan nan nan\n4 5 6");
    opr_mesh *mesh = load(path, OPR_SPACE_RAS);
    assert_int_equal(mesh->vertex_count, 2);
    assert_int_equal(mesh->triangle_count, 0);
    assert_true(!mesh->indices && !mesh->colors);
    assert_near(mesh->low_mm[0], -4, 0);
    assert_near(mesh->high_mm[2], 6, 0);
    opr_mesh_destroy(&mesh);
    assert_survives_damage(path, path, OPR_FILE_MESH, 0);
}

static void bad_meshes_name_their_fault(void **state)
{
    (void)state;
    const char *cases[][2] = {
        {OBJ_POINTS, "no triangles"},
        {OBJ_POINTS "f 1 2 4\n", "there are 3"},
        {OBJ_POINTS "f 1 2 -4\n", "there are 3"},
        {OBJ_POINTS "f 0 1 2\n", "line 4"},
        {OBJ_POINTS "v 1 nan 2\n", "vertex 4"},
        {OBJ_POINTS "v 1 1e39 2\n", "not finite"},
        {OBJ_POINTS "v 1,5 2 3\n", "decimal point"},
        {"ply\nformat binary_big_endian 1.0\nelement vertex 4000000000\nproperty float x\n"
         "property float y\nproperty float z\nend_header\n",
         "cut short"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_refused(scratch_text("bad.obj", cases[i][0]), OPR_FILE_MESH, OPR_ERR_FORMAT,
                       cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stl_binary_and_ascii),
        cmocka_unit_test(utf16_meshes_are_recognised),
        cmocka_unit_test(obj_in_its_spellings),
        cmocka_unit_test(ply_in_three_formats),
        cmocka_unit_test(polygons_and_strips_are_covered_exactly),
        cmocka_unit_test(colours_in_any_range),
        cmocka_unit_test(a_ply_without_faces_is_a_cloud),
        cmocka_unit_test(bad_meshes_name_their_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
