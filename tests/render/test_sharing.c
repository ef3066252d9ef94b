// Instances of one channel share its voxels and gradients, and nothing else.
#include "support/picture.h"

static uint64_t bytes_held(opr_renderer *by)
{
    opr_render_stats stats = {.struct_size = sizeof stats};
    assert_ok(opr_renderer_stats(by, true, &stats, &err));
    return stats.voxel_bytes;
}

// The bright cores alone, so that it skips other macrocells than the blobs' own function does.
static opr_transfer *cores(opr_sampling sampling, opr_lighting lighting)
{
    return ramp_transfer(
        150, 220, 0.9,
        (opr_transfer_params){.opacity_unit_mm = 0.05, .sampling = sampling, .lighting = lighting});
}

static void a_second_instance_takes_no_more_voxels_or_gradients(void **state)
{
    setup s, copy;
    make_blobs(&s, OPR_U16);
    make_blobs(&copy, OPR_U16);
    opr_transfer *other = cores(OPR_SAMPLING_LINEAR, OPR_LIGHTING_PHONG);
    render(&s, NULL);
    const uint64_t alone = bytes_held(renderer);
    render_together(&s, opr_instance(.volume = s.volume, .transfer = other), 1, NULL);
    assert_int_equal(bytes_held(renderer), alone);
    render_together(&s, opr_instance(.volume = copy.volume, .transfer = other), 1, NULL);
    assert_int_equal(bytes_held(renderer), 2 * alone);
    opr_transfer_destroy(&other);
    release_setup(&s);
    release_setup(&copy);
}

// Each keeps its own table, skip maps, sampling and lighting, whichever of them is edited.
static void sharing_changes_no_pixel(void **state)
{
    setup s, copy;
    make_blobs(&s, OPR_I16);
    make_blobs(&copy, OPR_I16);
    opr_transfer *others[] = {cores(OPR_SAMPLING_NEAREST, OPR_LIGHTING_OFF),
                              cores(OPR_SAMPLING_CUBIC, OPR_LIGHTING_PHONG),
                              cores(OPR_SAMPLING_LINEAR, OPR_LIGHTING_SHADOWS)};
    RESTYLE(&s, p.lighting = OPR_LIGHTING_OFF, p.opacity_unit_mm = 0.5);
    const picture alone = render(&s, NULL);
    static picture shared[COUNT(others)];
    for (size_t i = 0; i < COUNT(others); i++)
        shared[i] =
            render_together(&s, opr_instance(.volume = s.volume, .transfer = others[i]), 1, NULL);
    const picture alone_again = render(&s, NULL);
    assert_near(largest_difference(&alone, &alone_again), 0, 0);
    for (size_t i = 0; i < COUNT(others); i++) {
        const picture apart = render_together(
            &s, opr_instance(.volume = copy.volume, .transfer = others[i]), 1, NULL);
        assert_near(largest_difference(&shared[i], &apart), 0, 0);
        assert_true(largest_difference(&shared[i], &alone) > 20 * LEVEL);
        opr_transfer_destroy(&others[i]);
    }
    release_setup(&s);
    release_setup(&copy);
}

static void a_budget_counts_shared_voxels_once(void **state)
{
    setup s;
    make_blobs(&s, OPR_F32);
    RESTYLE(&s, p.lighting = OPR_LIGHTING_OFF);
    opr_renderer *fresh = NULL, *thrifty = NULL;
    assert_ok(opr_renderer_create(opr_renderer_params(.backend = backend), &fresh, &err));
    static picture out;
    out = render_with(fresh, &s, NULL);
    assert_ok(opr_renderer_create(
        opr_renderer_params(.backend = backend, .memory_budget = bytes_held(fresh) * 3 / 2),
        &thrifty, &err));

    const opr_instance four[] = {s.instance, s.instance, s.instance, s.instance};
    opr_scene scene = *scene_of(&s);
    scene.instances = four;
    scene.instance_count = COUNT(four);
    assert_ok(opr_render(thrifty, &scene,
                         opr_target(.width = SIDE, .height = SIDE, .pixels = &out,
                                    .pixel_format = OPR_PIXEL_RGBA32F),
                         &err));
    opr_render_stats stats = {.struct_size = sizeof stats};
    assert_ok(opr_renderer_stats(thrifty, true, &stats, &err));
    assert_int_equal(stats.blocks, 0);
    assert_int_equal(stats.voxel_bytes, bytes_held(fresh));
    opr_renderer_destroy(&fresh);
    opr_renderer_destroy(&thrifty);
    release_setup(&s);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_second_instance_takes_no_more_voxels_or_gradients),
        cmocka_unit_test(sharing_changes_no_pixel),
        cmocka_unit_test(a_budget_counts_shared_voxels_once),
    };
    return cmocka_run_group_tests(tests, open_renderer, close_renderer);
}
