#include "io/fixture.h"

#include <math.h>

#define ITK "#Insight Transform File V1.0\r\n#Transform 0\r\n"
#define LINE(text) text "\r\n"
#define STEP(kind, parameters, fixed)                                                              \
    LINE("Transform: " kind "_double_3_3")                                                         \
    LINE("Parameters: " parameters) LINE("FixedParameters: " fixed)
#define QUARTER "1.5707963267948966"
#define ROOT_HALF "0.7071067811865476"

// The file takes the point 1 2 3 to `expected`.
static void assert_moves(const char *text, double x, double y, double z)
{
    const double expected[] = {x, y, z};
    double m[16];
    assert_ok(opr_transform_load(scratch_text("A é.TFM", text), m, &err));
    for (int i = 0; i < 3; i++)
        assert_near(m[i] + 2 * m[4 + i] + 3 * m[8 + i] + m[12 + i], expected[i], 1e-9);
    assert_near(m[15], 1, 0);
}

static void matrices_go_row_by_row(void **state)
{
    assert_moves("0,-1,0,10,1,0,0,20,0,0,2,30", 8, 21, 36);
    assert_moves("\xEF\xBB\xBF# rows\r\n0 -1 0 10\r\n1, 0, 0, 20\r\n0 0 2 30 # z\r\n0 0 0 1", 8, 21,
                 36);
}

static void itk_transforms_are_inverted(void **state)
{
    // All of these are a quarter turn about z through 1 0 0, and then a step of 0 0 5.
    assert_moves(ITK STEP("AffineTransform", "0 -1 0 1 0 0 0 0 1 0 0 5", "1 0 0"), 3, 0, -2);
    assert_moves(ITK STEP("Euler3DTransform", "0 0 " QUARTER " 0 0 5", "1 0 0 0"), 3, 0, -2);
    assert_moves(ITK STEP("VersorRigid3DTransform", "0 0 " ROOT_HALF " 0 0 5", "1 0 0"), 3, 0, -2);
    assert_moves(
        ITK STEP("QuaternionRigidTransform", "0 0 " ROOT_HALF " " ROOT_HALF " 0 0 5", "1 0 0"), 3,
        0, -2);

    assert_moves(ITK STEP("Euler3DTransform", QUARTER " " QUARTER " 0 0 0 0", "0 0 0"), 2, 3, 1);
    assert_moves(ITK STEP("Euler3DTransform", QUARTER " " QUARTER " 0 0 0 0", "0 0 0 1"), -3, 1,
                 -2);
    assert_moves(ITK STEP("Similarity3DTransform", "0 0 0 1 0 0 2", "0 0 0"), 0, 1, 1.5);
    assert_moves(ITK "Transform: CompositeTransform_double_3_3\n" STEP(
                     "TranslationTransform", "1 1 1", "") STEP("ScaleTransform", "2 2 2", "0 0 0"),
                 0, 0.5, 1);
}

static void bad_transforms_name_their_fault(void **state)
{
    const struct {
        const char *text, *words;
        opr_status status;
    } cases[] = {
        {"1 0 0 0 1 0 0 0 1", "9 numbers", OPR_ERR_FORMAT},
        {"1,0 0,0 0,0", "decimal point", OPR_ERR_FORMAT},
        {"1 0 0 0 0 1 0 0 0 0 1 0 5 0 0 1", "transpose", OPR_ERR_FORMAT},
        {"1 0 0 0 1 0 0 0 0 0 1 0", "invertible", OPR_ERR_FORMAT},
        {"1 0 0 nan 0 1 0 0 0 0 1 0", "finite", OPR_ERR_FORMAT},
        {ITK, "ends where", OPR_ERR_FORMAT},
        {ITK STEP("Euler3DTransform", "0 0 0 0 0 0", "0"), "1 fixed", OPR_ERR_FORMAT},
        {ITK STEP("BSplineTransform", "0", "0"), "BSplineTransform", OPR_ERR_UNSUPPORTED},
        {ITK "Transform: AffineTransform_double_2_2", "three dim", OPR_ERR_UNSUPPORTED},
        {ITK STEP("IdentityTransform", "", "") STEP("IdentityTransform", "", ""), "several",
         OPR_ERR_UNSUPPORTED},
    };
    double m[16] = {0};
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_fails(opr_transform_parse(cases[i].text, m, &err), cases[i].status, cases[i].words);
    assert_fails(opr_transform_load(scratch_file("a.mat", "\0\0\0\1", 4), m, &err),
                 OPR_ERR_UNSUPPORTED, "a.mat: is not text");
    assert_fails(opr_transform_load(NULL, m, &err), OPR_ERR_ARGUMENT, "NULL");
    assert_near(m[15], 0, 0);
}

static void a_mesh_is_scaled_converted_and_then_moved(void **state)
{
    const char *path = scratch_text("a.obj", "#SPACE=RAS\nv 0 0 1\nv 1 0 1\nv 0 1 1\nf 1 2 3\n");
    opr_mesh_params *params = opr_mesh_params(.unit_mm = 1000);
    assert_ok(opr_transform_parse("1 0 0 5  0 1 0 0  0 0 -1 0", params->transform, &err));
    opr_mesh *mesh = NULL;
    assert_ok(opr_mesh_load(path, params, &mesh, &err));
    assert_near(mesh->low_mm[0], -995, 0);
    assert_near(mesh->high_mm[2], -1000, 0);
    assert_memory_equal(mesh->indices, ((uint32_t[]){0, 2, 1}), 12); // mirrored, so turned over
    opr_mesh_destroy(&mesh);

    params->transform[0] = 0;
    assert_fails(opr_mesh_load(path, params, &mesh, &err), OPR_ERR_ARGUMENT, "invertible");
    assert_fails(opr_mesh_load(path, opr_mesh_params(.unit_mm = NAN), &mesh, &err),
                 OPR_ERR_ARGUMENT, "positive");
    assert_fails(opr_mesh_load(path, opr_mesh_params(.unit_mm = 1e99), &mesh, &err),
                 OPR_ERR_ARGUMENT, "out of range");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matrices_go_row_by_row),
        cmocka_unit_test(itk_transforms_are_inverted),
        cmocka_unit_test(bad_transforms_name_their_fault),
        cmocka_unit_test(a_mesh_is_scaled_converted_and_then_moved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
