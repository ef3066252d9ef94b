// Pairs of features in random scenes: paged, and drawn by teams, against the whole.
#include "render/crew.h"
#include "render/trial.h"
#include "support/picture.h"

#include <stdlib.h>

static const double least_decibels = 65;

static opr_render_stats stats_from(opr_renderer *from)
{
    opr_render_stats stats = {.struct_size = sizeof stats};
    assert_ok(opr_renderer_stats(from, true, &stats, &err));
    return stats;
}

static opr_render_stats draw(opr_renderer *with, trial t, pictures *out)
{
    trial_create(&t);
    const opr_target target = trial_target(&t, out);
    assert_ok(opr_render(with, &t.scene, &target, &err));
    trial_release(&t);
    return stats_from(with);
}

// In a picture this small, one ray that grazes a surface or meets a tie would decide the figure. So
// the two worst are left out.
static double decibels(const pictures *a, const pictures *b)
{
    double sum = 0, worst[2] = {0, 0};
    for (int i = 0; i < PIXELS; i++) {
        double squares = 0;
        for (int c = 0; c < 8; c++)
            squares += pow(a->at[c / 4][i][c % 4] - b->at[c / 4][i][c % 4], 2);
        require(isfinite(squares));
        sum += squares;
        worst[1] = fmax(worst[1], fmin(worst[0], squares));
        worst[0] = fmax(worst[0], squares);
    }
    return -10 * log10(fmax(sum - worst[0] - worst[1], 1e-12) / (4 * PIXELS));
}

static bool has_shadows(const trial *t)
{
    return HAS(t->set | t->other, SHADOWS) || HAS(t->set | t->other, MESH_SHADOWS);
}

// Each feature alone and with some others. OPALRAY_SEED takes all pairs.
static void for_pairs(double (*compare)(trial t, int number))
{
    const char *chosen = getenv("OPALRAY_SEED");
    const int stride = chosen ? 1 : getenv("OPALRAY_BRIEF") ? FEATURE_COUNT : 7;
    double worst = INFINITY;
    int number = 0;
    for (feature a = 0; a < FEATURE_COUNT; a++)
        for (feature b = a; b < FEATURE_COUNT; b += stride) {
            trial t = trial_of_pair(chosen ? strtoull(chosen, NULL, 10) : 1, a, b);
            t.least_side = 36;
            const double figure = has_shadows(&t) ? INFINITY : compare(t, number++);
            if (figure < least_decibels)
                print_error("%s with %s: %.1f dB\n", features[a].name, features[b].name, figure);
            worst = fmin(worst, figure);
        }
    print_message("the worst of %d has %.1f dB\n", number, worst);
    assert_true(worst >= least_decibels);
}

// Draws the whole scene as a default renderer does. Returns the bytes of its voxels alone. On the
// GPU light adds gradients, and linear sampling a packed copy of channels; bricks do without both.
static uint64_t draw_whole(trial t, pictures *out)
{
    trial_create(&t);
    const opr_target target = trial_target(&t, out);
    opr_renderer *fresh = NULL; // the shared one might reuse memory that has gradients
    assert_ok(opr_renderer_create(opr_renderer_params(.backend = backend), &fresh, &err));
    opr_transfer *unlit = NULL;
    assert_ok(opr_transfer_create(opr_transfer_params(.opacity = &(opr_opacity_point){0, 0},
                                                      .opacity_count = 1,
                                                      .sampling = OPR_SAMPLING_NEAREST),
                                  &unlit, &err));
    for (size_t i = 0; i < t.count; i++)
        t.instances[i].transfer = unlit;
    assert_ok(opr_render(fresh, &t.scene, &target, &err));
    const uint64_t bytes = stats_from(fresh).voxel_bytes;

    for (size_t i = 0; i < t.count; i++)
        t.instances[i].transfer = t.transfers[i];
    assert_ok(opr_render(fresh, &t.scene, &target, &err));
    opr_transfer_destroy(&unlit);
    opr_renderer_destroy(&fresh);
    trial_release(&t);
    return bytes;
}

static double compare_paged(trial t, int number)
{
    static pictures whole, split;
    const uint64_t budget = draw_whole(t, &whole) * (number % 3 ? 0.95 : 0.75);
    t.keeping = (opr_volume_params){.streamed = number % 2, .memory_budget = budget};
    opr_renderer *thrifty = NULL;
    assert_ok(opr_renderer_create(opr_renderer_params(.backend = backend, .memory_budget = budget),
                                  &thrifty, &err));
    const opr_render_stats stats = draw(thrifty, t, &split);
    opr_renderer_destroy(&thrifty);
    assert_true(stats.blocks_drawn > 1 && stats.peak_voxel_bytes <= budget);
    return decibels(&whole, &split);
}

static void bricks_match_the_whole(void **state)
{
    for_pairs(compare_paged);
}

static bool projects(unsigned set)
{
    return HAS(set, MAXIMUM) || HAS(set, MINIMUM) || HAS(set, AVERAGE);
}

static double compare_team(trial t, int number)
{
    static pictures whole, shared[4];
    static trial own[4];
    static crew team;
    const uint64_t bytes = draw_whole(t, &whole);
    crew_create(&team, 2 + number % 3, number % 2 ? 2 * bytes : 0);
    for (int rank = 0; rank < team.size; rank++) {
        member *one = &team.members[rank];
        own[rank] = t;
        own[rank].keeping.team = &one->team;
        trial_create(&own[rank]);
        for (int i = 0; i < PIXELS && rank; i++) // only the first member's depths count
            own[rank].depths[0][i] = own[rank].layer_depths[0][i] = 0;
        one->scene = &own[rank].scene;
        one->target = trial_target(&own[rank], &shared[rank]);
    }
    const bool is_refused =
        projects(t.set | t.other) &&
        (HAS(t.set, LAYERS) || (t.other && projects(t.set) != projects(t.other)));
    assert_fails(crew_render(&team), is_refused ? OPR_ERR_UNSUPPORTED : OPR_OK,
                 is_refused ? "a projection together with" : "");
    for (int rank = 0; rank < team.size; rank++) {
        assert_memory_equal(&shared[rank], shared, sizeof *shared);
        trial_release(&own[rank]);
    }
    crew_release(&team);
    return is_refused ? INFINITY : decibels(&whole, shared);
}

static void teams_match_the_whole(void **state)
{
    for_pairs(compare_team);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bricks_match_the_whole),
        cmocka_unit_test(teams_match_the_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
