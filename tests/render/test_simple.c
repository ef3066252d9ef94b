// Holds the fast integrator to the simple one, and the simple one to closed forms.
#include "render/trial.h"
#include "support/picture.h"

static opr_renderer *simple;

static int open_both(void **state)
{
    const int result = open_renderer(state);
    assert_ok(opr_renderer_create(
        opr_renderer_params(.backend = backend, .integrator = OPR_INTEGRATOR_SIMPLE), &simple,
        &err));
    return result;
}

static int close_both(void **state)
{
    opr_renderer_destroy(&simple);
    return close_renderer(state);
}

static void fog_follows_beer_lambert_up_to_a_wall_at_any_step(void **state)
{
    setup s;
    make_slab(&s);
    const double steps[] = {0, 0.11, 0.7, 3};
    for (size_t i = 0; i < COUNT(steps); i++) {
        s.scene.step_voxels = steps[i];
        assert_near(centre_alpha(render_with(simple, &s, NULL)), fog_alpha(1), LEVEL / 4);
        const depth_map depth = wall(&s, (double[]){0, 0, 1}, 0.13);
        assert_near(centre_alpha(render_with(simple, &s, &depth)), fog_alpha(0.37), LEVEL / 4);
    }
    release_setup(&s);
}

static uint64_t draw(opr_renderer *with, trial *t, pictures *out)
{
    const opr_target target = trial_target(t, out);
    opr_render_stats stats = {.struct_size = sizeof stats};
    t->scene.count_samples = true;
    assert_ok(opr_render(with, &t->scene, &target, &err));
    assert_ok(opr_renderer_stats(with, true, &stats, &err));
    return stats.samples;
}

static void rays_end_at_the_end_opacity(void **state)
{
    static pictures whole, ended;
    trial t = {.seed = 3};
    trial_create(&t);
    const uint64_t all = draw(simple, &t, &whole);
    t.scene.end_opacity = 0.3;
    assert_true(draw(simple, &t, &ended) < all / 4 * 3);
    for (int i = 0; i < PIXELS; i++)
        assert_near(ended.at[0][i][3], fmin(whole.at[0][i][3], 0.3), 1e-4);
    trial_release(&t);
}

static double levels_between(const pictures *a, const pictures *b)
{
    double largest = 0;
    for (int i = 0; i < 2 * PIXELS; i++)
        for (int c = 0; c < 4; c++) {
            const double d = a->at[i / PIXELS][i % PIXELS][c] - b->at[i / PIXELS][i % PIXELS][c];
            require(isfinite(d));
            largest = fmax(largest, fabs(d) / LEVEL);
        }
    return largest;
}

// All that both integrators draw. The first few leave the medium smooth along a ray.
static const feature drawn[] = {PHONG,      FALLING,    GRADIENT_OPACITY, WALL,  ORTHOGRAPHIC,
                                EYE_INSIDE, TWO_DEPTHS, NEAREST,          HOLES, THIN_PEAK};
enum { SMOOTH = 7, WITH_EDGES = 9 };

// The largest difference in any pixel, over every pair of the first `count` of those features.
static double worst_of_pairs(size_t count, int refinement, bool plain_steps)
{
    static const pictures empty;
    static pictures fast, expected;
    double worst = 0;
    for (size_t a = 0; a < count; a++)
        for (size_t b = a; b < count; b++) {
            // Two kinds of voxels would need two volumes. And the fast integrator cuts a segment in
            // two at the nearer depth, which moves a sample and so may cross an edge.
            trial t = trial_of_pair(1, drawn[a], drawn[b]);
            if (t.other || (drawn[a] == TWO_DEPTHS && b >= SMOOTH))
                continue;
            trial_create(&t);
            t.scene.step_voxels = plain_steps ? 0 : 0.5;
            t.scene.refinement = refinement;
            t.scene.plain_steps = plain_steps;
            draw(renderer, &t, &fast);
            draw(simple, &t, &expected);
            trial_release(&t);
            assert_true(levels_between(&expected, &empty) > 25);
            worst = fmax(worst, levels_between(&fast, &expected));
        }
    print_message("at worst %.2f levels apart\n", worst);
    return worst;
}

// They take the same samples then, so only rounding differs.
static void in_plain_steps_the_fast_one_matches_every_pixel(void **state)
{
    assert_true(worst_of_pairs(WITH_EDGES, 1, true) < 0.75);
}

static void the_adaptive_step_stays_close(void **state)
{
    assert_true(worst_of_pairs(SMOOTH, 4, false) < 0.75);
}

static double mean_levels_between(const pictures *a, const pictures *b)
{
    double sum = 0;
    for (int i = 0; i < 4 * PIXELS; i++)
        sum += fabsf(a->at[0][i / 4][i % 4] - b->at[0][i / 4][i % 4]);
    return sum / (4 * PIXELS) / LEVEL;
}

static void preintegration_finds_what_short_steps_do(void **state)
{
    static pictures preintegrated, points, expected;
    trial t = trial_of_pair(1, THIN_PEAK, THIN_PEAK);
    trial_create(&t);
    draw(renderer, &t, &preintegrated);
    draw(simple, &t, &points);
    t.scene.refinement = OPR_MAX_REFINEMENT;
    draw(simple, &t, &expected);
    const double error = mean_levels_between(&preintegrated, &expected);
    print_message("%.2f levels off, and point samples %.2f\n", error,
                  mean_levels_between(&points, &expected));
    assert_true(error < 0.5 && error < mean_levels_between(&points, &expected) / 3);
    trial_release(&t);
}

static void both_find_the_same_surface_depth(void **state)
{
    static pictures out;
    float depths[2][PIXELS];
    trial t = {.seed = 5, .set = 1U << TWO_DEPTHS};
    trial_create(&t);
    t.scene.plain_steps = true;
    for (int i = 0; i < 2; i++) {
        opr_target target = trial_target(&t, &out);
        target.surface_depth = depths[i];
        target.surface_opacity = 0.25;
        assert_ok(opr_render(i ? simple : renderer, &t.scene, &target, &err));
    }
    int surfaces = 0;
    for (int i = 0; i < PIXELS; i++) {
        assert_int_equal(!isnan(depths[0][i]), !isnan(depths[1][i]));
        if (!isnan(depths[0][i]) && ++surfaces)
            assert_near(depths[1][i], depths[0][i], 2e-5);
    }
    assert_true(surfaces > PIXELS / 10 && surfaces < PIXELS);
    trial_release(&t);
}

static void diagnostic_displays_work(void **state)
{
    static pictures fast, expected;
    trial t = {.seed = 5, .set = 1U << WALL};
    trial_create(&t);
    t.scene.display = OPR_DISPLAY_DEPTH;
    draw(renderer, &t, &fast);
    assert_int_equal(draw(simple, &t, &expected), 0);
    assert_near(levels_between(&fast, &expected), 0, 0.01);

    // With nothing skipped, lengthened or ended, both count the same samples.
    t.scene.display = OPR_DISPLAY_SAMPLES;
    t.scene.plain_steps = t.scene.disable_skipping = true;
    t.scene.end_opacity = 1;
    const double samples = draw(renderer, &t, &fast);
    assert_near(draw(simple, &t, &expected), samples, samples / 1000);
    assert_near(levels_between(&fast, &expected), 0, 2);
    trial_release(&t);
}

static void what_it_does_not_draw_is_refused_by_name(void **state)
{
    static const char *const names[FEATURE_COUNT] = {[MAXIMUM] = "projections",
                                                     [MINIMUM] = "projections",
                                                     [AVERAGE] = "projections",
                                                     [SOLID] = "isosurfaces",
                                                     [SHELLS] = "isosurfaces",
                                                     [LOBES] = "isosurfaces",
                                                     [SHADOWS] = "shadows",
                                                     [MESH_SHADOWS] = "shadows",
                                                     [CUBIC] = "cubic sampling",
                                                     [RGB] = "RGB",
                                                     [CHANNELS] = "channels",
                                                     [COLORING] = "label maps",
                                                     [MASK] = "label maps",
                                                     [LOGARITHMIC] = "logarithmic",
                                                     [CROP] = "crop boxes",
                                                     [PLANES] = "clip planes",
                                                     [OTHER_VOLUME] = "several volumes",
                                                     [LAYERS] = "translucent meshes"};
    static pictures out;
    size_t accepted = 0;
    for (feature f = 0; f < FEATURE_COUNT; f++) {
        trial t = trial_of_pair(1, f, f);
        trial_create(&t);
        const opr_target target = trial_target(&t, &out);
        assert_fails(opr_render(simple, &t.scene, &target, &err),
                     names[f] ? OPR_ERR_UNSUPPORTED : OPR_OK, names[f] ? names[f] : "");
        accepted += !names[f];
        trial_release(&t);
    }
    assert_int_equal(accepted, COUNT(drawn));

    trial t = {.seed = 1, .least_side = 40};
    trial_create(&t);
    const opr_target target = trial_target(&t, &out);
    opr_renderer *thrifty = NULL;
    assert_ok(opr_renderer_create(opr_renderer_params(.backend = backend,
                                                      .integrator = OPR_INTEGRATOR_SIMPLE,
                                                      .memory_budget = 200000),
                                  &thrifty, &err));
    assert_fails(opr_render(thrifty, &t.scene, &target, &err), OPR_ERR_UNSUPPORTED, "paged");
    opr_renderer_destroy(&thrifty);
    trial_release(&t);

    assert_fails(opr_renderer_create(opr_renderer_params(.integrator = 2), &thrifty, &err),
                 OPR_ERR_ARGUMENT, "integrator 2");
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fog_follows_beer_lambert_up_to_a_wall_at_any_step),
        cmocka_unit_test(rays_end_at_the_end_opacity),
        cmocka_unit_test(in_plain_steps_the_fast_one_matches_every_pixel),
        cmocka_unit_test(the_adaptive_step_stays_close),
        cmocka_unit_test(preintegration_finds_what_short_steps_do),
        cmocka_unit_test(both_find_the_same_surface_depth),
        cmocka_unit_test(diagnostic_displays_work),
        cmocka_unit_test(what_it_does_not_draw_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, open_both, close_both);
}
