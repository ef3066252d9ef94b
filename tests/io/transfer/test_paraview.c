#include "look.h"

#include <locale.h>

#define GREYS(low, high) "\"RGBPoints\": [" #low ", 0, 0, 0, " #high ", 1, 1, 1]"
#define POINTS(low, high) ", \"Points\": [" #low ", 0, 0.5, 0, " #high ", 1, 0.5, 0]"
#define LOG ", \"UseLogScale\": 1"

static const char *save_map(const char *members)
{
    return save("MAP.JSON", add_text(&(blob){0}, "{%s}", members));
}

static const char *save_space(const char *space)
{
    return save("map.json",
                add_text(&(blob){0},
                         "{\"ColorSpace\": \"%s\", \"HSVWrap\": true, \"RGBPoints\": "
                         "[0, 0.23, 0.299, 0.754, 0.5, 0.706, 0.016, 0.15, 1, 1, 1, 0.9]}",
                         space));
}

static void colour_spaces_match_vtk(void **state)
{
    (void)state;
    // From vtkColorTransferFunction 9.7.
    static const struct {
        const char *space;
        double value, r, g, b;
    } cases[] = {
        {"RGB", 35, 0.349, 0.2283, 0.603},
        {"HSV", 35, 0.3743, 0.174, 0.742},
        {"HSV", 160, 0.853, 0.5786, 0.3935},
        {"Lab", 35, 0.4665, 0.2539, 0.5962},
        {"CIELAB", 160, 0.8955, 0.5738, 0.4988},
        {"Diverging", 35, 0.5532, 0.689, 0.9954},
        {"Diverging", 70, 0.948, 0.7951, 0.7172},
        {"Step", 11, 0.706, 0.016, 0.15},
        {"Lab/CIEDE2000", 35, 0.4314, 0.3137, 0.5686},
        {"Lab/CIEDE2000", 160, 0.749, 0.5686, 0.4431},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        load(save_space(cases[i].space), 0);
        // VTK rounds this one space to 8 bits.
        const double tolerance = strchr(cases[i].space, '/') ? 3e-3 : 1e-3;
        assert_color(cases[i].value, cases[i].r, cases[i].g, cases[i].b, tolerance);
    }
}

static void the_first_continuous_preset_is_read(void **state)
{
    (void)state;
    const char *path = scratch_text(
        "no extension", "\xEF\xBB\xBF[ // presets\r\n"
                        "{\"Name\": \"caf\xE9 \\\" ,] //\", \"IndexedColors\": [1, 0, 0,],},\r\n"
                        "{" GREYS(0, 1) ", /* last */ }, {\"RGBPoints\": [0, 1, 0, 0]},]");
    const opr_transfer_params *p = load(path, 0);
    assert_near(p->opacity_unit_mm, CELL_MM, 1e-4);
    assert_int_equal(p->lighting, OPR_LIGHTING_OFF);
    assert_color(60, 0.25, 0.25, 0.25, 1e-12);
    load(path, 1);
    assert_near(opacity_at(50), 0.75, 1e-12);
    assert_needs_volume(path);
}

static void only_nominal_ranges_are_stretched(void **state)
{
    (void)state;
    static const struct {
        const char *members;
        int channel;
        double value, grey, opacity;
    } cases[] = {
        {GREYS(-1, 1), 1, 50, 0.75, 0.75},
        {GREYS(0, 255), 0, 60, 0.25, 0.25},
        {GREYS(0, 100), 0, 60, 0.6, 0.6},
        {GREYS(1000, 2000), 0, 60, 0.25, 0.25},
        {GREYS(0, 255) POINTS(0, 102), 0, 51, 0.2, 0.5},
        {GREYS(0, 100) POINTS(0, 1), 0, 60, 0.6, 0.6},
        {GREYS(0, 1) POINTS(0.5, 1), 0, 160, 0.75, 0.5},
        {GREYS(0, 1) POINTS(50, 70), 0, 60, 0.25, 0.5},
        {GREYS(1, 10000) POINTS(1, 100) LOG, 0, 10, 0.25, 0.5},
        {GREYS(0, 1) LOG, 1, 1, 0.5, 0.5},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        load(save_map(cases[i].members), cases[i].channel);
        assert_color(cases[i].value, cases[i].grey, cases[i].grey, cases[i].grey, 1e-3);
        assert_near(opacity_at(cases[i].value), cases[i].opacity, 1e-3);
    }
}

static void random_maps_pass_their_colours(void **state)
{
    (void)state;
    static const char *const spaces[] = {"RGB", "HSV", "Lab", "Diverging", "Lab/CIEDE2000"};
    uint64_t seed = 2;
    for (size_t round = 0; round < 2 * COUNT(spaces); round++) {
        double rgb[3][3];
        blob file = {0};
        add_text(&file, "[{\"ColorSpace\": \"%s\", \"RGBPoints\": [", spaces[round / 2]);
        for (int i = 0; i < 3; i++) {
            add_text(&file, "%d,", i - 1);
            for (int c = 0; c < 3; c++)
                add_text(&file, "%.17g,", rgb[i][c] = random_unit(&seed));
        }
        const char *path = save("random.json", add_text(&file, "]}]"));
        load(path, 0);
        for (int i = 0; i < 3; i++)
            assert_color(10 + 100 * i, rgb[i][0], rgb[i][1], rgb[i][2], 0);
        assert_damage_is_handled(path, 0, &seed);
    }
}

static void mistakes_name_the_line_or_key(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"\n\n\"RGBPoints\": [0 0]", "line 3"},
        {"\"Name\": \"x\"", "neither \"RGBPoints\""},
        {"\"RGBPoints\": []", "\"RGBPoints\" must be"},
        {"\"RGBPoints\": [0, 0, 0, 0, 1]", "point 2 of \"RGBPoints\""},
        {"\"RGBPoints\": [0, 255, 0, 0]", "holds 255"},
        {GREYS(0, 1e308), "is at 1e+308"},
        {GREYS(0, 1) ", \"Points\": 3", "\"Points\" must be an array"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_fails(try_load(save_map(cases[i][0]), 0), OPR_ERR_FORMAT, cases[i][1]);
    assert_fails(try_load(save_space("CMYK"), 0), OPR_ERR_UNSUPPORTED, "CMYK");
    assert_fails(try_load(save_map("\"Name\": \"Set1\", \"IndexedColors\": [1, 0, 0]"), 0),
                 OPR_ERR_UNSUPPORTED, "\"Set1\" is a categorical");
}

static void a_decimal_comma_locale_changes_nothing(void **state)
{
    (void)state;
    if (!setlocale(LC_ALL, "de_DE.UTF-8"))
        skip();
    assert_near(load(save_map(GREYS(20.5, 100)), 0)->color[0].value, 20.5, 0);
    assert_string_equal(localeconv()->decimal_point, ",");
    setlocale(LC_ALL, "C");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(colour_spaces_match_vtk),
        cmocka_unit_test(the_first_continuous_preset_is_read),
        cmocka_unit_test(only_nominal_ranges_are_stretched),
        cmocka_unit_test(random_maps_pass_their_colours),
        cmocka_unit_test(mistakes_name_the_line_or_key),
        cmocka_unit_test(a_decimal_comma_locale_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
