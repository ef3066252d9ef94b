// What opr_pick() finds.
#include "support/picture.h"

static opr_pick_result pick_at(setup *s, const opr_instance *other, double x, double y)
{
    opr_scene scene = *scene_of(s);
    const opr_instance both[2] = {s->instance, other ? *other : s->instance};
    scene.instances = both;
    scene.instance_count = other ? 2 : 1;
    opr_pick_result found = OPR_INIT(opr_pick_result);
    assert_ok(opr_pick(renderer, &scene,
                       opr_pick_params(.width = 100, .height = 100, .x = x, .y = y), &found, &err));
    return found;
}

static double by_x(const double p[3])
{
    return 50 + 10 * p[0];
}

static double halves(const double p[3])
{
    return p[0] < 0 ? 7 : 70000;
}

static void it_names_the_place_the_value_and_the_label(void **state)
{
    setup s;
    make_slab(&s);
    opr_volume_destroy(&s.volume);
    s.volume = make_volume(OPR_F32, (int[]){8, 8, 8}, (double[]){0.5, 0.5, 0.125}, by_x);
    opr_volume *labels = make_volume(OPR_I32, (int[]){2, 1, 1}, (double[]){2, 4, 1}, halves);
    s.instance.labels = opr_label_map(.volume = labels);
    mat4 model;
    glm_translate_make(model, (vec3){0, 0, 0.25F});
    glm_rotate_z(model, GLM_PIf, model);
    s.instance.model = model[0];
    const opr_pick_result found = pick_at(&s, NULL, 20, 75);
    assert_int_equal(found.kind, OPR_PICK_SURFACE);
    assert_int_equal(found.instance, 0);
    assert_near(found.point_mm[0], -0.6, 1e-5);
    assert_near(found.point_mm[1], 0.5, 1e-5);
    assert_near(found.point_mm[2], 0.75 - log(2), 1e-3);
    assert_near(found.distance_mm, 1.25 + log(2), 1e-3);
    assert_near(found.value, 56, 1e-3);
    assert_int_equal(found.label, 70000);
    assert_int_equal(pick_at(&s, NULL, 80, 75).label, 7);
    opr_volume_destroy(&labels);
    release_setup(&s);
}

static void of_several_it_names_the_one_that_shows_most_there(void **state)
{
    setup s;
    make_slab(&s);
    opr_transfer *dense = fog_transfer(0.1);
    opr_instance second = *opr_instance(.volume = s.volume, .transfer = dense,
                                        .crop = &(opr_box){{0, -9, -9}, {9, 9, 0.2}});
    assert_int_equal(pick_at(&s, &second, 20, 50).instance, 0);
    const opr_pick_result found = pick_at(&s, &second, 80, 50);
    assert_int_equal(found.instance, 1);
    assert_near(found.point_mm[2], 0.2 - (log(2) - 0.3) / 11, 5e-3);
    opr_transfer_destroy(&dense);
    release_setup(&s);
}

static double peak(const double p[3])
{
    return 80 - 100 * fabs(p[2] + 0.15);
}

static void faint_fog_a_projection_and_nothing(void **state)
{
    setup s;
    make_slab(&s);
    RESTYLE(&s, p.opacity_unit_mm = 10);
    glm_perspective(2.5F, 1, 0.01F, 1e5F, s.projection);
    opr_pick_result found = pick_at(&s, NULL, 50, 50);
    assert_int_equal(found.kind, OPR_PICK_FAINT);
    assert_near(found.point_mm[2], 0.5 + 10 * log(1 - fog_alpha(0.1) / 2), 2e-3);
    found = pick_at(&s, NULL, 1, 1);
    assert_int_equal(found.kind, OPR_PICK_NOTHING);
    assert_int_equal(found.instance, -1);
    release_setup(&s);
    make_graded_slab(&s, OPR_F32, peak);
    RESTYLE(&s, p.mode = OPR_MODE_MAXIMUM);
    found = pick_at(&s, NULL, 30, 60);
    assert_int_equal(found.kind, OPR_PICK_EXTREME);
    assert_near(found.point_mm[2], -0.15, 0.01);
    assert_near(found.value, 80, 1);
    release_setup(&s);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_names_the_place_the_value_and_the_label),
        cmocka_unit_test(of_several_it_names_the_one_that_shows_most_there),
        cmocka_unit_test(faint_fog_a_projection_and_nothing),
    };
    return cmocka_run_group_tests(tests, open_renderer, close_renderer);
}
