// Every pair of features, in a random scene, against the reference marcher.
#include "render/reference/reference.h"
#include "render/trial.h"
#include "support/picture.h"

#include <stdlib.h>

static void draw(trial t, pictures *ours, pictures *expected)
{
    trial_create(&t);
    opr_target target = trial_target(&t, ours);
    assert_ok(opr_render(renderer, &t.scene, &target, &err));
    if (expected) {
        // The reference needs short steps to see a peak or an edge.
        const unsigned all = t.set | t.other;
        const bool has_edges =
            HAS(all, COLORING) || HAS(all, MASK) || HAS(all, NEAREST) || HAS(all, SHELLS);
        target = trial_target(&t, expected);
        reference_render(&t.camera, &t.scene, &target,
                         HAS(all, THIN_PEAK) ? 48
                         : has_edges         ? 16
                                             : 6);
    }
    trial_release(&t);
}

// Where a ray grazes a surface, or two values tie for the greatest, rounding decides. So a few
// pixels may differ by any amount, and the others by little.
typedef struct difference {
    int wild;
    double mean; // of the others, in levels
} difference;

static difference difference_of(const pictures *a, const pictures *b)
{
    difference found = {0};
    for (int i = 0; i < 2 * PIXELS; i++) {
        double largest = 0;
        for (int c = 0; c < 4; c++) {
            const double levels =
                fabsf(a->at[i / PIXELS][i % PIXELS][c] - b->at[i / PIXELS][i % PIXELS][c]) / LEVEL;
            require(isfinite(levels));
            largest = fmax(largest, levels);
        }
        found.wild += largest > 5;
        found.mean += largest > 5 ? 0 : largest / PIXELS;
    }
    return found;
}

static bool agree(difference d)
{
    return d.wild <= PIXELS / 30 && d.mean < 1.25;
}

static void every_pair_matches_the_reference(void **state)
{
    static const pictures empty;
    static pictures ours, expected;
    const char *chosen = getenv("OPALRAY_SEED");
    const uint64_t seed = chosen ? strtoull(chosen, NULL, 10) : 1;
    difference worst = {0};
    int failures = 0;
    for (feature a = 0; a < FEATURE_COUNT; a++)
        for (feature b = a; b < FEATURE_COUNT; b += getenv("OPALRAY_BRIEF") ? 7 : 1) {
            draw(trial_of_pair(seed, a, b), &ours, &expected);
            const difference d = difference_of(&ours, &expected);
            worst = (difference){fmax(worst.wild, d.wild), fmax(worst.mean, d.mean)};
            if (!agree(d) || difference_of(&expected, &empty).wild < PIXELS / 10) {
                print_error("%s with %s: %d pixels are far off, the rest by %.2f levels; %d show "
                            "anything\n",
                            features[a].name, features[b].name, d.wild, d.mean,
                            difference_of(&expected, &empty).wild);
                failures++;
            }
        }
    print_message("at worst %d of %d pixels are far off, and the rest by %.2f levels\n", worst.wild,
                  PIXELS, worst.mean);
    assert_int_equal(failures, 0);
}

// Or the comparison above would pass with that feature broken.
static void leaving_a_feature_out_is_noticed(void **state)
{
    static pictures with, without;
    for (feature f = 0; f < FEATURE_COUNT; f++) {
        if (f == FALLING) // stores the same values in another way
            continue;
        const unsigned base = f == MESH_SHADOWS ? 1U << SHADOWS : f == CUBIC ? 1U << MAXIMUM : 0;
        draw((trial){.seed = 7, .set = base | 1U << f, .other = f == OTHER_VOLUME ? 1U << f : 0},
             &with, NULL);
        draw((trial){.seed = 7, .set = base}, &without, NULL);
        if (agree(difference_of(&with, &without)))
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
