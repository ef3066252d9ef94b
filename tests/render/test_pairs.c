// Every pair of features, in a random scene, against the reference marcher.
#include "render/reference/reference.h"
#include "render/trial.h"
#include "support/picture.h"

#include <stdlib.h>

// In levels of 255, by the largest of a pixel's four components.
static const double pixel_tolerance = 5, mean_tolerance = 1;

// A peak one value wide is pre-integrated at a long step, which takes the value to be linear
// between samples. The reference resolves it.
static const double thin_peak_tolerance = 12;

static void draw(trial *t, pictures *out)
{
    const opr_target target = trial_target(t, out);
    assert_ok(opr_render(renderer, &t->scene, &target, &err));
}

// With the rays moved by a part of a pixel. `only` may be NULL, or selects a few pixels, which can
// then afford steps short enough for any sliver.
static void draw_reference(trial *t, double right, double up, const bool *only, pictures *out)
{
    // The reference needs short steps to see a peak or an edge.
    const unsigned all = t->set | t->other;
    const bool has_edges = HAS(all, COLORING) || HAS(all, MASK) || HAS(all, NEAREST) ||
                           HAS(all, SHELLS) || HAS(all, LOBES) || HAS(all, HOLES);
    const int steps = only ? 128 : HAS(all, THIN_PEAK) ? 48 : has_edges ? 16 : 6;
    setup camera = t->camera;
    mat4 shift;
    glm_translate_make(shift, (vec3){2 * right / WIDTH, 2 * up / HEIGHT, 0});
    glm_mat4_mul(shift, t->camera.projection, camera.projection);
    const opr_target target = trial_target(t, out);
    reference_render(&camera, &t->scene, &target, steps, only);
}

// How far a pixel of either picture lies outside the range from `low` to `high`.
static double levels_outside(const pictures *ours, const pictures *low, const pictures *high, int i)
{
    double largest = 0;
    for (int k = 0; k < 8; k++) {
        const float value = ours->at[k / 4][i][k % 4];
        require(isfinite(value));
        largest = fmax(largest,
                       fmaxf(low->at[k / 4][i][k % 4] - value, value - high->at[k / 4][i][k % 4]));
    }
    return largest / LEVEL;
}

typedef struct difference {
    bool is_off[PIXELS]; // by more than the tolerance
    int off;
    double mean; // of the other pixels
} difference;

static difference difference_of(const pictures *a, const pictures *b)
{
    difference found = {0};
    for (int i = 0; i < PIXELS; i++) {
        const double levels = levels_outside(a, b, b, i);
        found.off += found.is_off[i] = levels > pixel_tolerance;
        found.mean += found.is_off[i] ? 0 : levels / PIXELS;
    }
    return found;
}

// Where a ray grazes a surface or a label, or two values tie for the greatest, the picture jumps
// and rounding decides the side. Such a pixel must still lie among the reference's results for rays
// an eighth of a pixel away or less. Returns how far the worst one is from those, or the next
// worst.
static double unexplained(trial *t, const pictures *ours, const pictures *expected,
                          const difference *d, bool excuses_one)
{
    static pictures low, high, nearby;
    low = high = *expected;
    for (int turn = 0; turn < 16 && d->off; turn++) {
        const double radius = turn % 2 ? 1 / 8.0 : 1 / 32.0, angle = turn * M_PI / 8;
        draw_reference(t, radius * cos(angle), radius * sin(angle), d->is_off, &nearby);
        for (int k = 0; k < 8 * PIXELS; k++) {
            const int buffer = k / 4 / PIXELS, i = k / 4 % PIXELS, c = k % 4;
            low.at[buffer][i][c] = fminf(low.at[buffer][i][c], nearby.at[buffer][i][c]);
            high.at[buffer][i][c] = fmaxf(high.at[buffer][i][c], nearby.at[buffer][i][c]);
        }
    }
    double worst = 0, next = 0;
    for (int i = 0; i < PIXELS; i++) {
        const double levels = d->is_off[i] ? levels_outside(ours, &low, &high, i) : 0;
        next = fmax(next, fmin(worst, levels));
        worst = fmax(worst, levels);
    }
    return excuses_one ? next : worst;
}

static bool agree(const difference *d)
{
    return d->off <= PIXELS / 40 && d->mean < mean_tolerance;
}

static bool matches_the_reference(uint64_t seed, feature a, feature b)
{
    static const pictures empty;
    static pictures ours, expected;
    trial t = trial_of_pair(seed, a, b);
    trial_create(&t);
    draw(&t, &ours);
    draw_reference(&t, 0, 0, NULL, &expected);
    const difference d = difference_of(&ours, &expected);
    // A GPU's rounded weights can keep a ray within a thin peak that it should only touch.
    const bool has_peak = a == THIN_PEAK || b == THIN_PEAK;
    const double worst =
        unexplained(&t, &ours, &expected, &d, has_peak && backend == OPR_BACKEND_CUDA);
    const int showing = difference_of(&expected, &empty).off;
    trial_release(&t);
    const double tolerance = has_peak ? thin_peak_tolerance : pixel_tolerance;
    if (agree(&d) && worst <= tolerance && showing >= PIXELS / 10)
        return true;
    print_error("%s with %s: %d pixels are off, the worst by %.1f levels from any nearby ray; the "
                "rest by %.2f on average; %d show anything\n",
                features[a].name, features[b].name, d.off, worst, d.mean, showing);
    return false;
}

static void every_pair_matches_the_reference(void **state)
{
    const char *chosen = getenv("OPALRAY_SEED");
    const uint64_t seed = chosen ? strtoull(chosen, NULL, 10) : 1;
    int failures = 0;
    for (feature a = 0; a < FEATURE_COUNT; a++)
        for (feature b = a; b < FEATURE_COUNT; b += getenv("OPALRAY_BRIEF") ? 7 : 1)
            failures += !matches_the_reference(seed, a, b);
    assert_int_equal(failures, 0);
}

static void draw_once(trial t, pictures *out)
{
    trial_create(&t);
    draw(&t, out);
    trial_release(&t);
}

// Or the comparison above would pass with that feature broken.
static void leaving_a_feature_out_is_noticed(void **state)
{
    static pictures with, without;
    for (feature f = 0; f < FEATURE_COUNT; f++) {
        if (f == FALLING) // stores the same values in another way
            continue;
        const unsigned base = f == MESH_SHADOWS ? 1U << SHADOWS : f == CUBIC ? 1U << MAXIMUM : 0;
        draw_once(
            (trial){.seed = 7, .set = base | 1U << f, .other = f == OTHER_VOLUME ? 1U << f : 0},
            &with);
        draw_once((trial){.seed = 7, .set = base}, &without);
        const difference d = difference_of(&with, &without);
        if (agree(&d))
            fail_msg("%s changes too little", features[f].name);
    }
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pair_matches_the_reference),
        cmocka_unit_test(leaving_a_feature_out_is_noticed),
    };
    return cmocka_run_group_tests(tests, open_renderer, close_renderer);
}
