// Several volumes, colours in the voxels, label maps and layers, against closed forms.
#include "support/picture.h"

#include <string.h>

static const double along_z[3] = {0, 0, 1};

static void make_colored_slab(setup *s, double r, double g, double b)
{
    const opr_color_point color = {0, {r, g, b}};
    make_slab(s);
    RESTYLE(s, p.color = &color);
}

static void coincident_slabs_mix_alike_in_either_order(void **state)
{
    setup red, blue;
    make_colored_slab(&red, 1, 0, 0);
    make_colored_slab(&blue, 0, 0, 1);
    const picture one = render_together(&red, scene_of(&blue)->instances, 1, NULL);
    const picture other = render_together(&blue, scene_of(&red)->instances, 1, NULL);
    FOR_PIXELS (x, y)
        assert_color(one.at[y][x], 0.432, 0, 0.432, 0.865);
    assert_near(largest_difference(&one, &other), 0, 1e-6);
    release_setup(&red);
    release_setup(&blue);
}

// Each is a slice of the slab, on a grid of its own, listed out of order.
static void eight_volumes_cover_each_other_by_their_place(void **state)
{
    setup slices[OPR_MAX_INSTANCES], camera;
    opr_instance instances[OPR_MAX_INSTANCES];
    double red = 0;
    for (int i = 0; i < OPR_MAX_INSTANCES; i++) {
        const int place = i * 3 % 8, n = 1 + i;
        make_colored_slab(&slices[i], place % 2, 1, 0);
        opr_volume_destroy(&slices[i].volume);
        static const float voxels[8];
        const double z = 0.5 - place / 8.0 - 0.5 / (8 * n);
        assert_ok(opr_volume_create(
            opr_volume_params(.size = {1, 1, n}, .type = OPR_U8 + i % 4, .voxels = voxels,
                              .index_to_lps = {4, 0, 0, 0, 0, 4, 0, 0, 0, 0, -1.0 / (8 * n), 0, 0,
                                               0, z, 1}),
            &slices[i].volume, &err));
        instances[i] = *scene_of(&slices[i])->instances;
        red += place % 2 * exp(-place / 8.0) * fog_alpha(1 / 8.0);
    }
    make_slab(&camera);
    release_setup(&camera);
    const picture all = render_together(&camera, instances, OPR_MAX_INSTANCES, NULL);
    assert_color(all.at[MIDDLE][MIDDLE], red, 0.632, 0, 0.632);

    opr_scene too_many = camera.scene;
    too_many.instance_count = OPR_MAX_INSTANCES + 1;
    assert_fails(opr_render(renderer, &too_many, opr_target(), &err), OPR_ERR_UNSUPPORTED,
                 "at most 8");
    for (int i = 0; i < OPR_MAX_INSTANCES; i++)
        release_setup(&slices[i]);
}

// The GPU has kernels of their own for two instances. A third that shows nothing rules those out.
static void a_pair_looks_as_it_does_among_more(void **state)
{
    setup lit, other;
    make_blobs(&lit, OPR_U16);
    make_blobs(&other, OPR_U16);
    opr_transfer *clear = ramp_transfer(0, 1, 0, (opr_transfer_params){0});
    mat4 moved;
    glm_translate_make(moved, (vec3){0.25F, 0.125F, -0.25F});
    other.instance.model = *moved;
    lit.scene.step_voxels = other.scene.step_voxels = 0.5;
    lit.scene.plain_steps = other.scene.plain_steps = true;
    const depth_map cut = wall(&lit, (double[]){0.6, 0, 0.8}, -0.1);
    for (int turn = 0; turn < 8; turn++) {
        RESTYLE(&other, p.mode = OPR_MODE_COMPOSITE + turn % 4);
        RESTYLE(&lit, p.material.specular = turn < 4 ? 0 : 0.3);
        lit.instance.clip_planes = &(opr_clip_plane){{0, -1, 0}, 0.3};
        lit.instance.clip_plane_count = turn / 4;
        const opr_instance rest[] = {*scene_of(&other)->instances,
                                     *opr_instance(.volume = lit.volume, .transfer = clear)};
        const opr_target *extras = opr_target(.depth = cut.at);
        const picture two = render_together(&lit, rest, 1, extras);
        const picture swapped = render_together(&other, scene_of(&lit)->instances, 1, extras);
        const picture three = render_together(&lit, rest, 2, extras);
        assert_true(mean_alpha(&two) > 0.01);
        assert_near(largest_difference(&two, &three), 0, LEVEL / 2);
        assert_near(largest_difference(&two, &swapped), 0, LEVEL / 2);
    }
    opr_transfer_destroy(&clear);
    release_setup(&lit);
    release_setup(&other);
}

static int reads;

static opr_status read_color(void *user, const opr_region *region, void *voxels, opr_error *error)
{
    reads++;
    memset(voxels, (int[]){204, 102, 0}[region->channel],
           region->size[0] * region->size[1] * region->size[2]);
    return OPR_OK;
}

static void rgb_voxels_keep_their_colour_and_are_read_once(void **state)
{
    static const opr_opacity_point by_brightness[] = {{0, 0}, {204, 0.5}, {255, 0}};
    setup s;
    make_slab(&s);
    opr_volume_params header = *opr_volume_header(s.volume);
    header.voxels = NULL;
    header.read = read_color;
    header.channels = 3;
    s.instance.channel = OPR_CHANNEL_RGB;
    assert_fails(opr_render(renderer, scene_of(&s),
                            opr_target(.width = 1, .height = 1, .pixels = &(uint32_t){0}), &err),
                 OPR_ERR_ARGUMENT, "RGB needs 3 channels");
    opr_volume_destroy(&s.volume);
    assert_ok(opr_volume_create(&header, &s.volume, &err));
    for (opr_mode mode = OPR_MODE_COMPOSITE; mode <= OPR_MODE_AVERAGE; mode++) {
        RESTYLE(&s, p.mode = mode, p.opacity = by_brightness, p.opacity_count = 3);
        const picture shown = render(&s, NULL);
        assert_color(shown.at[MIDDLE][MIDDLE], 0.4, 0.2, 0, 0.5);
    }
    s.instance.channel = 1;
    assert_near(centre_alpha(render(&s, NULL)), 0.25, LEVEL);
    assert_int_equal(reads, 3);
    release_setup(&s);
}

// Interpolating would put label 2 between these.
static double left_and_right(const double p[3])
{
    return p[0] < 0 ? 1 : 3;
}

static void labels_color_and_hide_with_no_bleeding(void **state)
{
    setup s;
    make_slab(&s);
    // It covers the middle half of the slab's depth.
    opr_volume *segmentation =
        make_volume(OPR_I32, (int[]){2, 1, 1}, (double[]){1.5, 4, 0.5}, left_and_right);
    opr_label_style styles[] = {{1, OPR_LABEL_COLORED, {1, 0, 0}},
                                {2, OPR_LABEL_COLORED, {0, 1, 0}},
                                {3, OPR_LABEL_COLORED, {0, 0, 1}},
                                {0, OPR_LABEL_HIDDEN, {0}}};
    opr_label_map *map =
        opr_label_map(.volume = segmentation, .styles = styles, .style_count = COUNT(styles));
    s.instance.labels = map;
    s.scene.step_voxels = 0.01;
    look_at(&s, (vec3){0.01F, 0, 3}, (vec3){0.01F, 0, 0}, GLM_YUP);
    const picture colored = render(&s, NULL);
    FOR_PIXELS (x, y)
        assert_color(colored.at[y][x], x < MIDDLE ? 0.393 : 0, 0, x < MIDDLE ? 0 : 0.393, 0.393);

    styles[2].effect = OPR_LABEL_HIDDEN; // in place: the renderer must notice
    map->style_count = 3;
    const picture hidden = render(&s, NULL);
    assert_color(hidden.at[0][SIDE - 1], 0.393, 0.393, 0.393, 0.393);
    assert_color(hidden.at[0][0], 0.632, 0.221 + exp(-0.75) * 0.221, 0.221 + exp(-0.75) * 0.221,
                 0.632);

    double rgb[3];
    opr_label_color(3, rgb);
    map->style_count = 0;
    s.instance.crop = &(opr_box){{-9, -9, -0.25}, {9, 9, 0.25}};
    const picture automatic = render(&s, NULL);
    assert_color(automatic.at[0][SIDE - 1], 0.393 * rgb[0], 0.393 * rgb[1], 0.393 * rgb[2], 0.393);

    int64_t labels[2];
    size_t count = 0;
    assert_ok(opr_label_map_list(map, labels, COUNT(labels), &count, &err));
    assert_true(count == 3 && labels[0] == 0 && labels[1] == 1);
    opr_volume_destroy(&segmentation);
    release_setup(&s);
}

static double fractions(const double p[3])
{
    return p[0];
}

static double all_different(const double p[3])
{
    return p[0] + 300 * p[1];
}

static void what_is_no_segmentation_is_refused(void **state)
{
    setup s;
    make_slab(&s);
    const opr_target *target = opr_target(.width = 1, .height = 1, .pixels = &(uint32_t){0});
    for (int i = 0; i < 2; i++) {
        opr_volume *scan = make_volume(OPR_F32, (int[]){299, 299, 1}, (double[]){i ? 1 : 0.5, 1, 1},
                                       i ? all_different : fractions);
        s.instance.labels = opr_label_map(.volume = scan);
        assert_fails(opr_render(renderer, scene_of(&s), target, &err),
                     i ? OPR_ERR_UNSUPPORTED : OPR_ERR_ARGUMENT, i ? "65536" : "whole numbers");
        opr_volume_destroy(&scan);
    }
    s.instance.labels = NULL;
    assert_near(centre_alpha(render(&s, NULL)), 0.632, LEVEL);
    release_setup(&s);
}

// One pane gives 0.513, where stopping at it would give 0.393 and ignoring it 0.632.
static void black_panes_dim_what_lies_behind_them(void **state)
{
    static depth_map depths[OPR_MAX_LAYERS];
    static uint8_t colors[OPR_MAX_LAYERS * SIDE * SIDE][4];
    setup s;
    make_slab(&s);
    for (int count = 1; count <= OPR_MAX_LAYERS; count *= 4) {
        const double passed = count > 1 ? 0.8 : 127 / 255.0, part = 1.0 / (count + 1);
        double grey = 0;
        for (int i = 0; i <= count; i++)
            grey += pow(passed, i) * exp(-i * part) * fog_alpha(part);
        for (int i = 0; i < count; i++)
            depths[i] = wall(&s, along_z, 0.5 - (i + 1) * part);
        for (size_t i = 0; i < COUNT(colors); i++)
            colors[i][3] = lround(255 * (1 - passed));
        const picture shown =
            render_together(&s, NULL, 0, opr_target(.layers = {count, depths->at[0], colors[0]}));
        FOR_PIXELS (x, y)
            assert_color(shown.at[y][x], grey, grey, grey, 1 - pow(passed, count) * exp(-1));
        assert_true(count > 1 || fabs(grey - 0.513) < LEVEL);
    }
    release_setup(&s);
}

static double spike(const double p[3])
{
    return fabs(p[0] - 0.25) < 0.01 ? 90 : 0;
}

static void cubic_sampling_is_the_b_spline(void **state)
{
    setup s;
    make_graded_slab(&s, OPR_F32, spike);
    RESTYLE(&s, p.sampling = OPR_SAMPLING_CUBIC);
    glm_ortho(-1, 1.5F, -1, 1, 1, 5, s.projection);
    const picture shown = render(&s, NULL);
    for (int x = 0; x < SIDE; x++) {
        const double d = fabs(2.5 * (x - MIDDLE) / SIDE) / 0.5;
        const double weight = d < 1 ? 2 / 3.0 - d * d + d * d * d / 2 : pow(fmax(2 - d, 0), 3) / 6;
        assert_near(shown.at[MIDDLE][x][3], 0.9 * weight, LEVEL);
    }
    release_setup(&s);
}

static uint64_t bytes_held(void)
{
    opr_render_stats stats = {.struct_size = sizeof stats};
    assert_ok(opr_renderer_stats(renderer, true, &stats, &err));
    return stats.voxel_bytes;
}

static double every_ninth_voxel(const double p[3])
{
    for (int axis = 0; axis < 3; axis++)
        if (lround(p[axis] * 20 + 19.5) % 9 != 3)
            return 0;
    return 60000;
}

// Lone voxels lie at each place in their macrocells, and reach into the next by faces, edges and
// corners, with weights down to 1/216.
static void skipping_keeps_the_faintest_fringe_of_a_cubic_sample(void **state)
{
    setup s;
    make_slab(&s);
    opr_volume_destroy(&s.volume);
    s.volume =
        make_volume(OPR_U16, (int[]){40, 40, 40}, (double[]){0.05, 0.05, 0.05}, every_ninth_voxel);
    s.scene.plain_steps = true;
    for (int least = 50; least < 8000; least *= 3) {
        opr_transfer_destroy(&s.transfer);
        s.transfer = ramp_transfer(least, least + 10, 0.9,
                                   (opr_transfer_params){.sampling = OPR_SAMPLING_CUBIC});
        s.scene.disable_skipping = false;
        const picture skipped = render(&s, NULL);
        s.scene.disable_skipping = true;
        const picture whole = render(&s, NULL);
        assert_true(mean_alpha(&whole) > 1e-3);
        assert_near(largest_difference(&skipped, &whole), 0, 1e-6);
    }
    release_setup(&s);
}

static void a_volume_that_leaves_the_scene_is_let_go(void **state)
{
    setup s, blobs;
    make_slab(&s);
    make_blobs(&blobs, OPR_F32);
    const picture alone = render(&s, NULL);
    const uint64_t bytes = bytes_held();
    render_together(&s, scene_of(&blobs)->instances, 1, NULL);
    assert_true(bytes_held() > bytes + 45 * 50 * 38 * 4 - 1);
    release_setup(&blobs);
    const picture again = render(&s, NULL);
    assert_int_equal(bytes_held(), bytes);
    assert_near(largest_difference(&alone, &again), 0, 0);
    release_setup(&s);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(coincident_slabs_mix_alike_in_either_order),
        cmocka_unit_test(eight_volumes_cover_each_other_by_their_place),
        cmocka_unit_test(a_pair_looks_as_it_does_among_more),
        cmocka_unit_test(rgb_voxels_keep_their_colour_and_are_read_once),
        cmocka_unit_test(labels_color_and_hide_with_no_bleeding),
        cmocka_unit_test(what_is_no_segmentation_is_refused),
        cmocka_unit_test(black_panes_dim_what_lies_behind_them),
        cmocka_unit_test(cubic_sampling_is_the_b_spline),
        cmocka_unit_test(skipping_keeps_the_faintest_fringe_of_a_cubic_sample),
        cmocka_unit_test(a_volume_that_leaves_the_scene_is_let_go),
    };
    return cmocka_run_group_tests(tests, open_renderer, close_renderer);
}
