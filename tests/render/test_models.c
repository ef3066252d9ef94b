// Volumes that a model matrix moves, turns and scales.
#include "support/picture.h"

#include <string.h>

static void make_model(mat4 model, float angle, vec3 scale)
{
    glm_translate_make(model, (vec3){0.2F, -0.1F, 0.15F});
    glm_rotate(model, angle, (vec3){1, 2, 0.5F});
    glm_scale(model, scale);
}

// The same voxels, with the model in the volume's own matrix.
static opr_volume *baked(const opr_volume *volume, mat4 model)
{
    opr_volume_params header = *opr_volume_header(volume);
    const double *own = opr_volume_header(volume)->index_to_lps;
    for (int i = 0; i < 16; i++) {
        header.index_to_lps[i] = 0;
        for (int k = 0; k < 4; k++)
            header.index_to_lps[i] += model[k][i % 4] * own[i / 4 * 4 + k];
    }
    opr_volume *made = NULL;
    assert_ok(opr_volume_create(&header, &made, &err));
    return made;
}

static void opacity_belongs_to_the_volumes_own_space(void **state)
{
    static vec3 scales[] = {{2, 2, 2}, {0.5F, 0.5F, -0.5F}, {1, 1, 3}, {3, 1, 0.25F}};
    setup s;
    make_slab(&s);
    const depth_map halfway = wall(&s, (double[]){0, 0, 1}, 0);
    for (size_t i = 0; i < COUNT(scales); i++) {
        mat4 model;
        glm_scale_make(model, scales[i]);
        s.instance.model = model[0];
        assert_near(centre_alpha(render(&s, NULL)), fog_alpha(1), 1e-3);
        assert_near(centre_alpha(render(&s, &halfway)), fog_alpha(0.5), 1e-3);
    }
    release_setup(&s);
}

static void instances_of_one_volume_mix_in_the_order_of_their_places(void **state)
{
    setup s, blue;
    make_slab(&s);
    make_slab(&blue);
    RESTYLE(&s, p.color = &(opr_color_point){0, {1, 0, 0}}, p.color_count = 1);
    RESTYLE(&blue, p.color = &(opr_color_point){0, {0, 0, 1}}, p.color_count = 1);
    const double a = fog_alpha(1), both = fog_alpha(2);
    for (int side = -1; side <= 1; side++) {
        mat4 models[2];
        glm_translate_make(models[0], (vec3){0, 0, 0.6F * side});
        glm_translate_make(models[1], (vec3){0, 0, -0.6F * side});
        glm_rotate_z(models[1], 0.7F, models[1]);
        s.instance.model = models[0][0];
        const picture shown = render_together(
            &s, opr_instance(.volume = s.volume, .transfer = blue.transfer, .model = models[1][0]),
            1, NULL);
        const double red = side > 0 ? a : side < 0 ? a * (1 - a) : both / 2;
        assert_color(shown.at[MIDDLE][MIDDLE], red, 0, both - red, both);
    }
    release_setup(&s);
    release_setup(&blue);
}

// Alone it sets the scene's axes, and after another it is turned against them.
static void lights_and_cuts_stay_in_the_world(void **state)
{
    static const opr_light lamp = {OPR_LIGHT_POINT, {2, 1, 2}, {1, 0.8, 0.5}, 6};
    for (int kind = 0; kind < 16; kind++) {
        const bool is_second = kind & 1, is_stretched = kind & 2;
        setup s, other;
        make_blobs(&s, OPR_U8);
        make_fog(&other, 0.1, 0.1, 0.1);
        RESTYLE(&other, p.opacity = &(opr_opacity_point){0, 0});
        // An isosurface does not depend on the unit of opacity, which baking would change.
        RESTYLE(&s, p.mode = is_stretched ? OPR_MODE_ISO : OPR_MODE_COMPOSITE,
                p.lighting = kind / 4 == 1 ? OPR_LIGHTING_SHADOWS : OPR_LIGHTING_PHONG);
        s.scene.lights = kind / 4 == 2 ? &lamp : NULL;
        s.scene.light_count = kind / 4 == 2;
        s.scene.light_direction[0] = s.scene.light_direction[2] = 1;
        s.scene.refinement = 4;
        mat4 model;
        make_model(model, 1.1F, is_stretched ? (vec3){1.3F, 0.7F, -1} : GLM_VEC3_ONE);
        opr_volume *still = baked(s.volume, model);
        const opr_instance plain =
            *opr_instance(.volume = still, .transfer = s.transfer,
                          .clip_planes = &(opr_clip_plane){{1, 1, 0}, 0.4},
                          .clip_plane_count = kind / 4 == 3,
                          .crop = kind / 4 == 3 ? &(opr_box){{-9, -9, -9}, {9, 9, 0.3}} : NULL);
        opr_instance pairs[2][2] = {{*scene_of(&other)->instances, plain}, {other.instance, plain}};
        pairs[1][1].volume = s.volume;
        pairs[1][1].model = model[0];
        picture shown[2];
        for (int i = 0; i < 2; i++) {
            opr_scene scene = *scene_of(&s);
            scene.instances = &pairs[i][!is_second];
            scene.instance_count = 1 + is_second;
            assert_ok(opr_render(renderer, &scene,
                                 opr_target(.width = SIDE, .height = SIDE, .pixels = &shown[i],
                                            .pixel_format = OPR_PIXEL_RGBA32F),
                                 &err));
        }
        assert_true(mean_alpha(&shown[0]) > 0.01);
        // The light volume's texels lie differently.
        assert_near(mean_difference(&shown[0], &shown[1]), 0, (kind / 4 == 1 ? 0.5 : 0.05) * LEVEL);
        opr_volume_destroy(&still);
        release_setup(&s);
        release_setup(&other);
    }
}

static double uniform(const double p[3])
{
    return 1;
}

static void a_shadow_map_stays_in_the_world(void **state)
{
    static const float from_above[16] = {0.25F, 0, 0,     0, 0,    0.25F, 0,    0,
                                         0,     0, -0.1F, 0, 0.5F, 0.5F,  0.5F, 1};
    static const float left_half[2] = {0.1F, 1};
    setup s;
    make_slab(&s);
    opr_volume_destroy(&s.volume);
    s.volume = make_volume(OPR_U8, (int[]){32, 32, 8}, (double[]){0.125, 0.125, 0.125}, uniform);
    RESTYLE(&s, p.lighting = OPR_LIGHTING_SHADOWS);
    s.scene.lights = &(opr_light){.vector = {0, 0, 1}, .rgb = {1, 1, 1}};
    s.scene.light_count = 1;
    mat4 model;
    glm_rotate_make(model, 2.5F, GLM_ZUP);
    s.instance.model = model[0];
    const picture shown = render_together(
        &s, NULL, 0, opr_target(.shadow = {2, 1, {1, left_half, NULL}, from_above}));
    assert_near(shown.at[MIDDLE][8][0], 0, LEVEL);
    assert_true(shown.at[MIDDLE][SIDE - 8][0] > 0.15);
    release_setup(&s);
}

static opr_status count_reads(void *user, const opr_region *region, void *voxels, opr_error *error)
{
    ++*(int *)user;
    memset(voxels, 1, region->size[0] * region->size[1] * region->size[2]);
    return OPR_OK;
}

static void moving_instances_share_voxels_that_are_loaded_once(void **state)
{
    setup s;
    int reads = 0;
    make_slab(&s);
    opr_volume_destroy(&s.volume);
    assert_ok(opr_volume_create(
        opr_volume_params(.size = {16, 16, 16}, .spacing_mm = {0.05, 0.05, 0.05}, .type = OPR_U8,
                          .read = count_reads, .user = &reads, .streamed = true),
        &s.volume, &err));
    opr_render_stats alone = OPR_INIT(opr_render_stats), together = alone;
    render(&s, NULL);
    assert_ok(opr_renderer_stats(renderer, true, &alone, &err));
    const int first_reads = reads;
    for (int frame = 1; frame < 6; frame++) {
        mat4 models[2];
        make_model(models[0], 0.3F * frame, GLM_VEC3_ONE);
        make_model(models[1], -0.2F * frame, (vec3){0.3F * frame, 1, 1});
        s.instance.model = models[0][0];
        const picture shown = render_together(
            &s, opr_instance(.volume = s.volume, .transfer = s.transfer, .model = models[1][0]), 1,
            NULL);
        assert_true(mean_alpha(&shown) > 0.01);
    }
    assert_ok(opr_renderer_stats(renderer, true, &together, &err));
    assert_int_equal(reads, first_reads);
    assert_int_equal(together.voxel_bytes, alone.voxel_bytes);
    release_setup(&s);
}

static double ripples(const double p[3])
{
    return 120 + 100 * sin(5 * p[0]) * sin(4 * p[1] + 1) * cos(3 * p[2]);
}

static void blocks_follow_the_models(void **state)
{
    setup s;
    make_blobs(&s, OPR_U8);
    opr_volume_destroy(&s.volume);
    s.volume =
        make_volume(OPR_F32, (int[]){100, 100, 100}, (double[]){0.012, 0.012, 0.012}, ripples);
    mat4 models[2];
    make_model(models[0], 0.8F, (vec3){1.2F, 1.2F, 1.2F});
    make_model(models[1], -0.5F, (vec3){1.5F, 0.9F, 1});
    s.instance.model = models[0][0];
    s.scene.plain_steps = true;
    const opr_instance *second =
        opr_instance(.volume = s.volume, .transfer = s.transfer, .model = models[1][0]);
    const picture whole = render_together(&s, second, 1, NULL);
    opr_renderer *unlimited = renderer;
    assert_ok(opr_renderer_create(opr_renderer_params(.backend = backend, .memory_budget = 3 << 20),
                                  &renderer, &err));
    const picture split = render_together(&s, second, 1, NULL);
    opr_render_stats stats = OPR_INIT(opr_render_stats);
    assert_ok(opr_renderer_stats(renderer, true, &stats, &err));
    opr_renderer_destroy(&renderer);
    renderer = unlimited;
    assert_true(stats.blocks_drawn > 4 && mean_alpha(&whole) > 0.05);
    assert_near(largest_difference(&whole, &split), 0, LEVEL);
    release_setup(&s);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(opacity_belongs_to_the_volumes_own_space),
        cmocka_unit_test(instances_of_one_volume_mix_in_the_order_of_their_places),
        cmocka_unit_test(lights_and_cuts_stay_in_the_world),
        cmocka_unit_test(a_shadow_map_stays_in_the_world),
        cmocka_unit_test(moving_instances_share_voxels_that_are_loaded_once),
        cmocka_unit_test(blocks_follow_the_models),
    };
    return cmocka_run_group_tests(tests, open_renderer, close_renderer);
}
