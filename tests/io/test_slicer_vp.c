#include "fixture.h"

#include "io/transfer/slicer_vp.h"

#define CURVES "4 -1000 0 500 0.75\n4 0 0.5 100 1\n8 -1000 0 0 0 500 1 0.5 0.25"

static opr_transfer *parse(const char *text)
{
    opr_transfer *transfer = NULL;
    assert_ok(opr_vp_parse("text", text, strlen(text), &transfer, &err));
    return transfer;
}

static void assert_material(const opr_transfer *transfer, opr_material expected)
{
    assert_memory_equal(&opr_transfer_describe(transfer)->material, &expected, sizeof expected);
}

static void every_line_finds_its_field(void **state)
{
    (void)state;
    const char *path = scratch_text("A.VP", "\xEF\xBB\xBF"
                                            "1\r\n1\r\n0.9\r\n0.125\r\n0.3\r\n15\r\n" CURVES);
    opr_transfer *transfer = NULL;
    assert_ok(opr_transfer_load(path, NULL, 0, &transfer, &err));
    const opr_transfer_params *p = opr_transfer_describe(transfer);
    assert_true(p->sampling == OPR_SAMPLING_LINEAR && p->lighting == OPR_LIGHTING_PHONG);
    assert_material(transfer, (opr_material){.ambient = 0.125, .diffuse = 0.9, 0.3, 15});
    assert_true(p->opacity_count == 2 && p->gradient_opacity_count == 2 && p->color_count == 2);
    assert_near(p->opacity[1].opacity, 0.75, 0);
    assert_near(p->gradient_opacity[1].value, 100, 0);
    assert_near(p->color[1].rgb[2], 0.25, 0);
    assert_near(p->opacity_unit_mm, 1, 0);
    opr_transfer_destroy(&transfer);
    // A cut inside the last number leaves a valid file.
    assert_survives_damage(path, path, OPR_FILE_TRANSFER, strlen(".25"));
}

static void empty_lines_keep_the_defaults_of_vtk(void **state)
{
    (void)state;
    opr_transfer *transfer = parse("\n\n\n\n\n\n2 0 0.5\n0\n\n");
    const opr_transfer_params *p = opr_transfer_describe(transfer);
    assert_true(p->sampling == OPR_SAMPLING_NEAREST && p->lighting == OPR_LIGHTING_OFF);
    assert_material(transfer, (opr_material){0.1, 0.7, 0.2, 10});
    assert_near(p->gradient_opacity[0].opacity, 1, 0);
    opr_transfer_destroy(&transfer);
}

static void a_black_material_stays_black(void **state)
{
    (void)state;
    opr_transfer *transfer = parse("1\n1\n0\n0\n0\n0\n" CURVES);
    assert_material(transfer, (opr_material){0, 0, 0, 1});
    opr_transfer_destroy(&transfer);
}

static void bad_files_name_their_fault(void **state)
{
    (void)state;
    const char *cases[][2] = {
        {"1\n1\n", "nine lines"},
        {"1\n7\n\n\n\n\n" CURVES, "line 2"},
        {"1\n1\n0,9\n\n\n\n" CURVES, "line 3"},
        {"\n\n\n\n\n\n2 0 0 1 1\n\n\n", "line 7 announces 2 numbers and has 4"},
        {"\n\n\n\n\n\n2 0 255\n\n\n", "0..1"},
        {"\n\n\n\n\n\n4 1 0 0 1\n\n\n", "rise"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_refused(scratch_text("bad.vp", cases[i][0]), OPR_FILE_TRANSFER, OPR_ERR_FORMAT,
                       cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_line_finds_its_field),
        cmocka_unit_test(empty_lines_keep_the_defaults_of_vtk),
        cmocka_unit_test(a_black_material_stays_black),
        cmocka_unit_test(bad_files_name_their_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
