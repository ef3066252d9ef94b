#include "look.h"

// Apostrophes stand for quotes.
static const char *save_property(const char *settings, const char *components)
{
    blob file = {0};
    add_text(&file, "\xEF\xBB\xBF{'volumeProperties':\r\n[{%s 'components': [%s]}]}", settings,
             components);
    for (size_t i = 0; i < file.size; i++)
        if (file.bytes[i] == '\'')
            file.bytes[i] = '"';
    return save("caf\xC3\xA9 A.VP.JSON", &file);
}

static void every_key_finds_its_field(void **state)
{
    (void)state;
    const char *path = save_property(
        "'interpolationType': 'nearest', 'unknown': [],",
        "{'shade': true, 'lighting': {'ambient': 0.25, 'specularPower': 15},"
        " 'scalarOpacityUnitDistance': 2.5,"
        " 'scalarOpacity': {'points': [{'x': 9, 'y': 1}, {'x': 5, 'y': 0}, {'x': 5, 'y': 0.5}]},"
        " 'gradientOpacity': {'points': [{'x': 0, 'y': 0}, {'x': 100, 'y': 1}]},"
        " 'rgbTransferFunction': {'points': [{'x': 0, 'color': [1, 0.5, 0.25]}]}}");
    const opr_transfer_params *p = load(path, 1);
    assert_true(p->sampling == OPR_SAMPLING_NEAREST && p->lighting == OPR_LIGHTING_PHONG);
    const opr_material material = {0.25, 0.7, 0.2, 15};
    assert_memory_equal(&p->material, &material, sizeof material);
    assert_near(p->opacity_unit_mm, 2.5, 0);
    assert_true(p->opacity_count == 3 && p->gradient_opacity_count == 2);
    assert_near(opacity_at(4.99), 0, 0);
    assert_near(opacity_at(7), 0.75, 0);
    assert_color(7, 1, 0.5, 0.25, 0);
    assert_survives_damage(path, path, OPR_FILE_TRANSFER, 0);
}

static void each_channel_has_its_component(void **state)
{
    (void)state;
    const char *two = "{'scalarOpacityUnitDistance': 3},"
                      "{'componentWeight': 0.5, 'disableGradientOpacity': true,"
                      " 'scalarOpacity': {'points': [{'x': 0, 'y': 0.5}]},"
                      " 'gradientOpacity': {'points': [{'x': 0, 'y': 0}]},"
                      " 'grayTransferFunction': {'points': [{'x': 0, 'y': 0.75}]}}";
    const char *path = save_property("", two);
    assert_near(load(path, 0)->opacity_unit_mm, 3, 0);
    assert_near(load(path, 1)->gradient_opacity[0].opacity, 1, 0);
    assert_near(opacity_at(0), 0.25, 0);
    assert_color(0, 0.75, 0.75, 0.75, 0);
    assert_fails(try_load(path, 2), OPR_ERR_FORMAT, "none for channel 2");
    path = save_property("'independentComponents': false,", two);
    assert_near(load(path, 1)->opacity_unit_mm, 3, 0);
}

static void midpoint_and_sharpness_match_vtk(void **state)
{
    (void)state;
    // From vtkPiecewiseFunction 9.7: midpoint, sharpness, and the opacities at `values`.
    static const double values[] = {15, 39, 65, 80};
    static const double cases[][6] = {{0.25, 0, 0.34, 0.5747, 0.7133, 0.7933},
                                      {0.3, 0.5, 0.1032, 0.7633, 0.8968, 0.8999},
                                      {0.7, 0.9, 0.1, 0.1001, 0.2222, 0.8991}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        blob component = {0};
        add_text(
            &component,
            "{'scalarOpacity': {'points': [{'x': 0, 'y': 0.1, 'midpoint': %g, 'sharpness': %g},"
            " {'x': 100, 'y': 0.9}]}}",
            cases[i][0], cases[i][1]);
        load(save_property("", component.bytes), 0);
        for (size_t j = 0; j < COUNT(values); j++)
            assert_near(opacity_at(values[j]), cases[i][2 + j], 1e-3);
    }
}

static void random_curves_pass_their_nodes_and_midpoints(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 20; round++) {
        enum { NODES = 6 };
        double y[NODES], midpoint[NODES];
        blob component = {0};
        add_text(&component, "{'scalarOpacity': {'points': [");
        for (int i = 0; i < NODES; i++) {
            y[i] = random_unit(&seed);
            midpoint[i] = 0.05 + 0.9 * random_unit(&seed);
            add_text(&component, "{'x': %d, 'y': %.17g, 'midpoint': %.17g, 'sharpness': %g},", i,
                     y[i], midpoint[i], 0.98 * random_unit(&seed));
        }
        const char *path = save_property("", add_text(&component, "]}}")->bytes);
        load(path, 0);
        for (int i = 0; i + 1 < NODES; i++) {
            assert_near(opacity_at(i), y[i], 0);
            assert_near(opacity_at(i + midpoint[i]), (y[i] + y[i + 1]) / 2, 1e-3);
        }
        assert_damage_is_handled(path, 0, &seed);
    }
}

static void full_sharpness_is_a_step(void **state)
{
    (void)state;
    load(save_property("", "{'scalarOpacity': {'points': [{'x': 0, 'y': 0, 'midpoint': 0.4,"
                           " 'sharpness': 1}, {'x': 100, 'y': 1}]}}"),
         0);
    assert_near(opacity_at(39.999), 0, 0);
    assert_near(opacity_at(40.001), 1, 0);
}

static void mistakes_name_the_line_or_key(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"{\n'shade' true}", "line 3"},
        {"", "\"components\""},
        {"{'shade': 'yes'}", "\"shade\""},
        {"{'lighting': {'diffuse': -1}}", "\"diffuse\""},
        {"{'scalarOpacityUnitDistance': 0}", "\"scalarOpacityUnitDistance\""},
        {"{'scalarOpacity': {}}", "\"scalarOpacity\" must be"},
        {"{'scalarOpacity': {'points': [{'x': 1}]}}", "\"scalarOpacity\" lacks a valid \"y\""},
        {"{'gradientOpacity': {'points': [{'x': 1, 'y': 9}]}}", "\"gradientOpacity\" holds 9"},
        {"{'rgbTransferFunction': {'points': [{'x': 1, 'color': [1]}]}}", "\"color\""},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_fails(try_load(save_property("", cases[i][0]), 0), OPR_ERR_FORMAT, cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_key_finds_its_field),
        cmocka_unit_test(each_channel_has_its_component),
        cmocka_unit_test(midpoint_and_sharpness_match_vtk),
        cmocka_unit_test(random_curves_pass_their_nodes_and_midpoints),
        cmocka_unit_test(full_sharpness_is_a_step),
        cmocka_unit_test(mistakes_name_the_line_or_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
