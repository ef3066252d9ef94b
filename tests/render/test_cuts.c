// Crop boxes and clip planes, against closed forms.
#include "support/picture.h"

static void a_crop_box_leaves_its_own_length_of_each_ray(void **state)
{
    static const double half[3] = {0.7, 0.4, 0.3};
    setup s;
    make_slab(&s);
    s.instance.crop = &(opr_box){{-half[0], -half[1], -half[2]}, {half[0], half[1], half[2]}};
    look_at(&s, (vec3){2, 1, 2}, GLM_VEC3_ZERO, GLM_YUP);
    glm_perspective(glm_rad(35), 1, 1, 6, s.projection);
    const picture shown = render(&s, NULL);
    FOR_PIXELS (x, y)
        assert_near(shown.at[y][x][3],
                    fog_alpha(length_in_box(ray_of(&s, x, y, SIDE, SIDE), half, 9)), LEVEL);
    s.instance.crop = &(opr_box){{-INFINITY, -INFINITY, 0}, {INFINITY, INFINITY, 0}};
    const picture flat = render(&s, NULL);
    assert_near(mean_alpha(&flat), 0, 1e-6);
    release_setup(&s);
}

// Two planes lie along the rays, and the normals have any length.
static void six_planes_leave_what_all_of_them_keep(void **state)
{
    static const opr_clip_plane planes[] = {{{-2, 0, -10}, 2}, {{0, 0.1, 1}, 0.3},
                                            {{1, 0, 0}, 0.8},  {{0, -1e-9, 0}, 0.7e-9},
                                            {{0, 0, -1}, 0.3}, {{0, 0, 1}, 1e30}};
    setup s;
    make_slab(&s);
    s.instance.clip_planes = planes;
    s.instance.clip_plane_count = COUNT(planes);
    const picture shown = render(&s, NULL);
    FOR_PIXELS (x, y) {
        const ray r = ray_of(&s, x, y, SIDE, SIDE);
        const double px = r.origin[0], py = r.origin[1];
        const double length = fmin(0.2 - 0.2 * px, 0.3) + 0.3 + 0.1 * py;
        assert_near(shown.at[y][x][3], px < -0.8 || py > 0.7 ? 0 : fog_alpha(length), LEVEL);
    }
    release_setup(&s);
}

static double rough(const double p[3])
{
    return 160 + 40 * sin(91 * p[0]) * sin(77 * p[1] + 53 * p[2]);
}

// In the single-volume and the multi-volume integrator, since each has a path of its own.
static void a_cut_face_is_lit_as_a_plane(void **state)
{
    setup s, nothing;
    make_graded_slab(&s, OPR_U8, rough);
    make_slab(&nothing);
    nothing.instance.crop = &(opr_box){{5, 5, 5}, {6, 6, 6}};
    RESTYLE(&s, p.lighting = OPR_LIGHTING_PHONG, p.material = (opr_material){0.2, 0.7, 0, 1});
    s.instance.clip_planes = &(opr_clip_plane){{-0.28, 0, -0.96}, 0};
    s.instance.clip_plane_count = 1;
    const double light = 0.2 + 0.7 * 0.96;
    for (size_t others = 0; others < 2; others++) {
        const picture shown = render_together(&s, scene_of(&nothing)->instances, others, NULL);
        FOR_PIXELS (x, y)
            assert_color(shown.at[y][x], light, light, light, 1);
    }
    release_setup(&s);
    release_setup(&nothing);
}

static void bad_cuts_are_refused(void **state)
{
    setup s;
    make_slab(&s);
    s.instance.crop = &(opr_box){{0, 2, 0}, {1, 1, 1}};
    assert_fails(opr_render(renderer, scene_of(&s), opr_target(), &err), OPR_ERR_ARGUMENT,
                 "along y");
    s.instance.crop = NULL;
    s.instance.clip_planes = &(opr_clip_plane){{0, 0, 0}, 1};
    s.instance.clip_plane_count = 1;
    assert_fails(opr_render(renderer, scene_of(&s), opr_target(), &err), OPR_ERR_ARGUMENT,
                 "normal");
    s.instance.clip_plane_count = OPR_MAX_CLIP_PLANES + 1;
    assert_fails(opr_render(renderer, scene_of(&s), opr_target(), &err), OPR_ERR_ARGUMENT,
                 "at most 6");
    release_setup(&s);
}

static void an_instance_reaches_as_far_as_its_cuts_leave_it(void **state)
{
    static const double directions[3][3] = {{1, 0, 0}, {0, -2, 0}, {1, 1, 0}};
    double reach[3];
    setup s;
    make_slab(&s);
    s.instance = *opr_instance(.volume = s.volume, .transfer = s.transfer);
    s.instance.crop = &(opr_box){{-0.7, -0.4, -0.3}, {0.5, 0.25, 0.3}};
    assert_ok(opr_instance_reach(&s.instance, *directions, 3, reach, &err));
    for (int i = 0; i < 3; i++)
        assert_near(reach[i], ((double[]){0.5, 0.8, 0.75})[i], 1e-6);
    s.instance.clip_planes = &(opr_clip_plane){{1, 0, 0}, -50};
    s.instance.clip_plane_count = 1;
    assert_ok(opr_instance_reach(&s.instance, *directions, 1, reach, &err));
    assert_true(*reach == -INFINITY);
    release_setup(&s);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crop_box_leaves_its_own_length_of_each_ray),
        cmocka_unit_test(six_planes_leave_what_all_of_them_keep),
        cmocka_unit_test(a_cut_face_is_lit_as_a_plane),
        cmocka_unit_test(an_instance_reaches_as_far_as_its_cuts_leave_it),
        cmocka_unit_test(bad_cuts_are_refused),
    };
    return cmocka_run_group_tests(tests, open_renderer, close_renderer);
}
