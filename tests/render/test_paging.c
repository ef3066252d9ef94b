// What a paged render of a volume without a pyramid reads, keeps and refuses.
#include "render/crew.h"
#include "support/picture.h"

#include <string.h>

enum { N = 96, BUDGET = 700 << 10 };

typedef struct source {
    double (*value)(const double p[3]);
    opr_type type;
    int slices;             // 0 for N
    size_t read, most_read; // voxels: in all, and at once
    int low_z, high_z;      // of those
    bool fails;
} source;

static double ball_in_a_corner(const double p[3])
{
    return fmax(250 - 900 * hypot(hypot(p[0] - 0.6, p[1] - 0.6), p[2] - 0.6), 0);
}

static double waves(const double p[3])
{
    return 110 + 90 * sin(7 * p[0]) * cos(5 * p[1] + 4 * p[2]);
}

static opr_status read_source(void *user, const opr_region *region, void *voxels,
                              opr_error *failure)
{
    source *self = user;
    const int64_t *size = region->size, *origin = region->origin;
    const size_t count = size[0] * size[1] * size[2];
    for (size_t i = 0; i < count; i++) {
        const size_t at[3] = {origin[0] + i % size[0], origin[1] + i / size[0] % size[1],
                              origin[2] + i / size[0] / size[1]};
        const double value = self->value((double[]){
            (at[0] + 0.5) * 2 / N - 1, (at[1] + 0.5) * 2 / N - 1, (at[2] + 0.5) * 2 / N - 1});
        if (self->type == OPR_U8)
            ((uint8_t *)voxels)[i] = value;
        else if (self->type == OPR_I32)
            ((int32_t *)voxels)[i] = 100000 + value;
        else
            ((double *)voxels)[i] = value;
    }
    self->low_z = self->read && self->low_z < origin[2] ? self->low_z : origin[2];
    self->high_z = fmax(self->high_z, origin[2] + size[2]);
    self->read += count;
    self->most_read = fmax(self->most_read, count);
    if (self->fails && failure)
        *failure = (opr_error){OPR_ERR_IO, "the disk is gone"};
    return self->fails ? OPR_ERR_IO : OPR_OK;
}

// The blobs' camera and function, on a cube from -1 to 1.
static void make_scene(setup *s, source *from, uint64_t budget, const opr_team *team)
{
    make_blobs(s, OPR_U8);
    opr_volume_destroy(&s->volume);
    opr_volume_params *params =
        opr_volume_params(.size = {N, N, from->slices ? from->slices : N}, .type = from->type,
                          .read = read_source, .user = from, .memory_budget = budget, .team = team,
                          .index_to_lps[15] = 1);
    for (int axis = 0; axis < 3; axis++) {
        params->index_to_lps[5 * axis] = 2.0 / N;
        params->index_to_lps[12 + axis] = 1.0 / N - 1;
    }
    assert_ok(opr_volume_create(params, &s->volume, &err));
    RESTYLE(s, p.lighting = OPR_LIGHTING_OFF, p.opacity_unit_mm = 1);
}

static opr_renderer *thrifty;

static int open_both(void **state)
{
    return open_renderer(state) ||
           opr_renderer_create(opr_renderer_params(.backend = backend, .memory_budget = BUDGET),
                               &thrifty, &err);
}

static int close_both(void **state)
{
    opr_renderer_destroy(&thrifty);
    return close_renderer(state);
}

// Draws it both ways, and gives the figures of the one that is paged.
static opr_render_stats compare(setup *s, const depth_map *depth, double levels)
{
    const picture split = render_with(thrifty, s, depth), whole = render(s, depth);
    assert_near(largest_difference(&split, &whole), 0, levels * LEVEL);
    opr_render_stats stats = {.struct_size = sizeof stats};
    assert_ok(opr_renderer_stats(thrifty, true, &stats, &err));
    assert_in_range(stats.peak_voxel_bytes, 1, BUDGET);
    return stats;
}

static void empty_bricks_are_never_read_and_some_others_are_kept(void **state)
{
    source from = {.type = OPR_U8, .value = ball_in_a_corner};
    setup s;
    make_scene(&s, &from, BUDGET, NULL);
    assert_ok(opr_volume_load(s.volume, 0, 0, &err));
    from.read = 0;
    const picture first = render_with(thrifty, &s, NULL);
    assert_true(mean_alpha(&first) > 0.001);
    assert_in_range(from.read, 1, N * N * N / 2);
    assert_in_range(from.most_read, 1, BUDGET / 4);
    assert_true(from.low_z > N / 3);
    const opr_render_stats stats = compare(&s, NULL, 1);
    assert_in_range(stats.blocks_drawn, 1, stats.blocks / 3);
    assert_true(stats.blocks_loaded < stats.blocks_drawn);
    release_setup(&s);
}

static void bricks_behind_geometry_or_matter_are_never_read(void **state)
{
    source from = {.type = OPR_U8, .value = waves};
    setup s;
    make_scene(&s, &from, BUDGET, NULL);
    assert_ok(opr_volume_load(s.volume, 0, 0, &err));
    const depth_map near = wall(&s, (double[]){0, 0, 1}, 0.7);
    from.read = 0;
    render_with(thrifty, &s, &near);
    assert_true(from.read > 0 && from.low_z > N / 2);
    const uint64_t in_front = compare(&s, &near, 1).blocks_drawn,
                   all = compare(&s, NULL, 1).blocks_drawn;
    assert_true(2 * in_front < all);
    opr_volume_update(s.volume, NULL, &err);
    RESTYLE(&s, p.opacity_unit_mm = 0.002);
    look_at(&s, (vec3){0, 0, 5}, GLM_VEC3_ZERO, GLM_YUP);
    assert_true(compare(&s, NULL, 2).blocks_loaded < all);
    release_setup(&s);
}

static void a_preview_is_coarse_says_so_and_reads_nothing(void **state)
{
    source from = {.type = OPR_U8, .value = waves};
    setup s;
    make_scene(&s, &from, BUDGET, NULL);
    const picture full = render_with(thrifty, &s, NULL);
    s.scene.preview = true;
    from.read = 0;
    const picture coarse = render_with(thrifty, &s, NULL);
    assert_int_equal(from.read, 0);
    assert_near(mean_difference(&coarse, &full), 0, 3 * LEVEL);
    assert_in_range(compare(&s, NULL, 30).coarseness, 2, 6);
    s.scene.preview = false;
    assert_int_equal(compare(&s, NULL, 1).coarseness, 0);
    release_setup(&s);
}

static void a_streamed_volume_has_the_same_figures_and_functions(void **state)
{
    static const opr_type types[] = {OPR_U8, OPR_I32, OPR_F64};
    for (size_t t = 0; t < COUNT(types); t++) {
        source from = {.type = types[t], .value = ball_in_a_corner};
        setup s[2];
        opr_statistics figures[2] = {{.struct_size = sizeof *figures},
                                     {.struct_size = sizeof *figures}};
        uint64_t counts[2][16];
        double values[2];
        picture pictures[2];
        for (int i = 0; i < 2; i++) {
            make_scene(&s[i], &from, i ? BUDGET : 0, NULL);
            assert_int_equal(opr_volume_header(s[i].volume)->streamed, i);
            assert_ok(opr_volume_statistics(s[i].volume, 0, 0, &figures[i], &err));
            assert_ok(opr_volume_histogram(s[i].volume, 0, 0, figures->min, figures->max, counts[i],
                                           16, &err));
            assert_ok(opr_volume_sample(s[i].volume, 0, 0, OPR_SAMPLING_LINEAR,
                                        (double[]){0.55, 0.6, 0.7}, 1, &values[i], &err));
            opr_transfer_destroy(&s[i].transfer);
            assert_ok(opr_transfer_create_automatic(s[i].volume, 0, 0, &s[i].transfer, &err));
            pictures[i] = render(&s[i], NULL);
            release_setup(&s[i]);
        }
        assert_true(figures[0].min == figures[1].min && figures[0].max == figures[1].max);
        assert_near(figures[1].mean, figures[0].mean, 1e-6);
        assert_near(figures[1].centroid_lps[2], figures[0].centroid_lps[2], 1e-6);
        assert_memory_equal(counts[1], counts[0], sizeof *counts);
        assert_near(values[1], values[0], 1e-4);
        assert_near(largest_difference(&pictures[1], &pictures[0]), 0, LEVEL);
    }
}

static void the_volumes_depth_is_the_same(void **state)
{
    static depth_map depths[2];
    static picture pixels;
    source from = {.type = OPR_U8, .value = waves};
    setup s;
    make_scene(&s, &from, 0, NULL);
    for (int i = 0; i < 2; i++)
        assert_ok(
            opr_render(i ? thrifty : renderer, scene_of(&s),
                       opr_target(.width = SIDE, .height = SIDE, .pixels = &pixels,
                                  .surface_depth = &depths[i].at[0][0], .surface_opacity = 0.2),
                       &err));
    assert_true(depths[0].at[MIDDLE][MIDDLE] < 1);
    FOR_PIXELS (x, y)
        assert_near(fminf(depths[1].at[y][x], 2), fminf(depths[0].at[y][x], 2),
                    0.005); // NaN is none
    release_setup(&s);
}

static bool cancel_soon(void *user)
{
    return ++*(int *)user > 6;
}

static void refusals_and_failures_leave_the_renderer_usable(void **state)
{
    static picture pixels;
    const opr_target *target = opr_target(.width = SIDE, .height = SIDE, .pixels = &pixels);
    source from = {.type = OPR_U8, .value = waves};
    setup s;
    make_scene(&s, &from, BUDGET, NULL);
    s.scene.cancel = cancel_soon;
    s.scene.cancel_user = &(int){0};
    assert_fails(opr_render(thrifty, scene_of(&s), target, &err), OPR_ERR_CANCELLED, "cancelled");
    s.scene.cancel = NULL;
    from.fails = true;
    assert_fails(opr_render(thrifty, scene_of(&s), target, &err), OPR_ERR_IO, "the disk is gone");
    from.fails = false;
    compare(&s, NULL, 1);

    opr_renderer *starved = NULL;
    assert_ok(opr_renderer_create(opr_renderer_params(.backend = backend, .memory_budget = 2000),
                                  &starved, &err));
    assert_fails(opr_render(starved, scene_of(&s), target, &err), OPR_ERR_MEMORY, "raise it to");
    opr_renderer_destroy(&starved);
    release_setup(&s);
}

// Returns the first member's figures.
static opr_render_stats check_team(int size, int slices, vec3 eye)
{
    static crew team;
    static setup own[MOST_MEMBERS];
    static source sources[MOST_MEMBERS];
    static picture pictures[MOST_MEMBERS];
    crew_create(&team, size, 0);
    for (int rank = 0; rank < size; rank++) {
        member *one = &team.members[rank];
        sources[rank] = (source){.type = OPR_U8, .value = waves, .slices = slices};
        make_scene(&own[rank], &sources[rank], 0, &one->team);
        look_at(&own[rank], eye, (vec3){0, 0.9F, eye[2] / 8}, GLM_ZUP);
        glm_perspective(glm_rad(100), 1, 0.01F, 8, own[rank].projection);
        one->scene = scene_of(&own[rank]);
        one->target = *opr_target(.width = SIDE, .height = SIDE, .pixels = &pictures[rank],
                                  .pixel_format = OPR_PIXEL_RGBA32F);
    }
    assert_ok(crew_render(&team));
    for (int rank = 0; rank < size; rank++) {
        const int low = slices * rank / size, high = slices * (rank + 1) / size;
        const int apron = fmax((high - low) * 5 / 8.0, 9) + 6; // a brick, its margins and a chunk
        assert_true((!sources[rank].read || sources[rank].low_z >= low - apron) &&
                    sources[rank].high_z <= high + apron);
        opr_volume_destroy(&own[rank].volume);
    }
    setup alone;
    make_scene(&alone, sources, 0, NULL);
    glm_mat4_copy(own->view, alone.view);
    glm_mat4_copy(own->projection, alone.projection);
    const picture whole = render(&alone, NULL);
    assert_true(mean_alpha(&whole) > 0.001);
    assert_near(largest_difference(&pictures[size - 1], &whole), 0, LEVEL);
    release_setup(&alone);
    for (int rank = 0; rank < size; rank++)
        release_setup(&own[rank]);
    opr_render_stats stats = OPR_INIT(opr_render_stats);
    assert_ok(opr_renderer_stats(team.members->renderer, true, &stats, &err));
    crew_release(&team);
    return stats;
}

static void each_member_reads_only_around_its_slab_wherever_the_eye_is(void **state)
{
    check_team(4, N, (vec3){0.1F, -0.5F, 0.2F});
    check_team(2, N, (vec3){0, -2, 0}); // on the face between the two
    check_team(5, 3, (vec3){0, -1, 1}); // more members than slices
}

// Members that share a GPU would otherwise run out of its memory.
static void a_member_has_a_pool_for_its_slab_alone(void **state)
{
    const opr_render_stats stats = check_team(7, N, (vec3){1, -1, -2});
    const uint64_t least_brick_bytes = 11 * 11 * 11;
    assert_in_range(stats.peak_voxel_bytes, 1, stats.blocks * least_brick_bytes * 3 / 4);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(empty_bricks_are_never_read_and_some_others_are_kept),
        cmocka_unit_test(bricks_behind_geometry_or_matter_are_never_read),
        cmocka_unit_test(a_preview_is_coarse_says_so_and_reads_nothing),
        cmocka_unit_test(a_streamed_volume_has_the_same_figures_and_functions),
        cmocka_unit_test(the_volumes_depth_is_the_same),
        cmocka_unit_test(refusals_and_failures_leave_the_renderer_usable),
        cmocka_unit_test(each_member_reads_only_around_its_slab_wherever_the_eye_is),
        cmocka_unit_test(a_member_has_a_pool_for_its_slab_alone),
    };
    return cmocka_run_group_tests(tests, open_both, close_both);
}
