#include "look.h"

#define NODES                                                                                      \
    "[INT]\r\nNumNodes = 3\r\n[BYT]\r\nnodeintensity0=0\r\nnodeintensity1=51\r\n"                  \
    "nodeintensity2=200\r\n[RGBA255]\r\nnodergba0=0|0|0|0\r\nnodergba1=255|51|0|102\r\n"           \
    "nodergba2=255|255|255|255"

static void the_window_counts_where_it_meets_the_data(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        double low, high;
    } cases[] = {{"\xEF\xBB\xBF[FLT]\r\nmin=100,5\r\nmax=800\r\n" NODES, 100.5, 800},
                 {"[FLT]\nmin=0\nmax=0\n" NODES, 10, 210},
                 {"[FLT]\nmin=300\nmax=800\n" NODES, 10, 210},
                 {NODES, 10, 210}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *path = scratch_text(i ? "A.CLUT" : "no extension", cases[i].text);
        const opr_transfer_params *p = load(path, 0);
        assert_near(p->opacity[0].value, cases[i].low, 0);
        assert_near(p->opacity[2].value, cases[i].high, 0);
        assert_near(p->opacity_unit_mm, 3, 0);
        const double fifth = 0.8 * cases[i].low + 0.2 * cases[i].high;
        assert_near(opacity_at(fifth), 0.4, 1e-9);
        assert_color(fifth, 1, 0.2, 0, 1e-9);
        assert_needs_volume(path);
    }
}

static void random_tables_come_back(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int round = 0; round < 20; round++) {
        const int count = round ? 2 + (int)(255 * random_unit(&seed)) : 256;
        int levels[256] = {0};
        blob file = {0};
        add_text(&file, "[FLT]\nmin=0\nmax=255\n[INT]\nnumnodes=%d\n[BYT]\n", count);
        for (int i = 0; i < count; i++)
            add_text(&file, "nodeintensity%d=%d\n", i, i);
        add_text(&file, "[RGBA255]");
        for (int i = 0; i < count; i++) {
            levels[i] = (int)(256 * random_unit(&seed));
            add_text(&file, "\nnodergba%d=0|%d|255|%d", i, 255 - levels[i], levels[i]);
        }
        const char *path = save("random.clut", &file);
        load(path, 0);
        for (int i = 0; i + 1 < count; i++) {
            assert_near(opacity_at(i), levels[i] / 255.0, 1e-9);
            assert_color(i, 0, 1 - levels[i] / 255.0, 1, 1e-9);
        }
        // A cut inside the last number leaves a valid file.
        assert_damage_is_handled(path, 2, &seed);
    }
}

static void a_level_of_256_is_the_top(void **state)
{
    (void)state;
    load(scratch_text("a.clut", "nodergba2=256|0|0|256\n" NODES), 0);
    assert_near(opacity_at(210), 1, 1e-9);
    assert_color(210, 1, 0, 0, 1e-9);
}

static void mistakes_name_the_line_or_key(void **state)
{
    (void)state;
    // Of two equal keys the first counts.
    static const char *const cases[][2] = {
        {"[INT]", "lacks numnodes"},
        {"numnodes=257\n" NODES, "2 to 256"},
        {"numnodes=4\n" NODES, "lacks nodeintensity3"},
        {"\nmin=nan\n" NODES, "line 2"},
        {"nodeintensity1=0\n" NODES, "above the last"},
        {"nodergba1=1|2|3\n" NODES, "R|G|B|A"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_fails(try_load(scratch_text("bad.clut", cases[i][0]), 0), OPR_ERR_FORMAT,
                     cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_window_counts_where_it_meets_the_data),
        cmocka_unit_test(random_tables_come_back),
        cmocka_unit_test(a_level_of_256_is_the_top),
        cmocka_unit_test(mistakes_name_the_line_or_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
