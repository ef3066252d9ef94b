// The default step and pre-integration, which follow from the data under the transfer function.
#include "support/picture.h"

#include <stdlib.h>

#if OPR_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

enum { N = 64 };

static float voxels[N][N][N];

// A ball that falls from 100 at its centre to 0 at the box, plus even noise up to that far.
static void fill(double noise)
{
    unsigned short state[3] = {1, 2, 3};
    for (int z = 0; z < N; z++)
        for (int y = 0; y < N; y++)
            for (int x = 0; x < N; x++) {
                const double radius = hypot(hypot(x - 31.5, y - 31.5), z - 31.5) / 32;
                voxels[z][y][x] = 100 * fmax(1 - radius, 0) + noise * (2 * erand48(state) - 1);
            }
}

typedef struct look {
    size_t count;
    opr_opacity_point points[4];
} look;

static const look haze = {2, {{20, 0}, {100, 0.03}}}, solid = {2, {{40, 0}, {50, 0.8}}},
                  shell = {3, {{39.5, 0}, {40, 0.9}, {40.5, 0}}};

static setup scene_with(const float *data, opr_memory memory, const look *how, bool lit)
{
    setup s = {0};
    assert_ok(opr_volume_create(opr_volume_params(.size = {N, N, N}, .type = OPR_F32,
                                                  .voxels = data, .borrow = true, .memory = memory),
                                &s.volume, &err));
    assert_ok(opr_transfer_create(
        opr_transfer_params(.opacity = how->points, .opacity_count = how->count,
                            .color = (opr_color_point[]){{20, {1, 0.3, 0.2}}, {100, {1, 1, 1}}},
                            .color_count = 2, .opacity_unit_mm = 1,
                            .lighting = lit ? OPR_LIGHTING_PHONG : OPR_LIGHTING_OFF),
        &s.transfer, &err));
    look_at(&s, (vec3){140, 90, 100}, (vec3){31.5, 31.5, 31.5}, (vec3){0, 0, 1});
    glm_perspective(glm_rad(20), 1, 10, 400, s.projection);
    return s;
}

// Rounding to 8 bits is part of every picture, so its error is added.
static double decibels_between(const picture *a, const picture *b)
{
    double sum = 0;
    FOR_PIXELS (x, y)
        for (int c = 0; c < 4; c++)
            sum += pow(a->at[y][x][c] - b->at[y][x][c], 2);
    return -10 * log10(sum / (4 * SIDE * SIDE) + LEVEL * LEVEL / 12);
}

// The default settings beside plain steps of half a voxel.
typedef struct comparison {
    double decibels, gain, share_of_samples;
} comparison;

static comparison compare(double noise, const look *how, bool lit)
{
    fill(noise);
    setup s = scene_with(**voxels, OPR_MEMORY_HOST, how, lit);
    const picture by_default = render(&s, NULL);
    const double samples = samples_taken(&s, NULL);
    s.scene = (opr_scene){.step_voxels = 0.5, .plain_steps = true};
    const picture plain = render(&s, NULL);
    const double plain_samples = samples_taken(&s, NULL);
    s.scene.step_voxels = 1 / 32.0;
    const picture converged = render(&s, NULL);
    release_setup(&s);
    assert_true(mean_alpha(&converged) > 0.05);
    const double decibels = decibels_between(&by_default, &converged);
    const comparison found = {decibels, decibels - decibels_between(&plain, &converged),
                              samples / plain_samples};
    print_message("%.1f dB, %+.1f dB, with %.2f of the samples\n", found.decibels, found.gain,
                  found.share_of_samples);
    return found;
}

static void the_default_costs_more_or_errs_more_only_for_a_reason(void **state)
{
    const look *const looks[] = {&haze, &solid, &shell};
    for (size_t i = 0; i < COUNT(looks); i++)
        for (int noise = 0; noise <= 20; noise += 10)
            for (int lit = 0; lit < 2; lit++) {
                const comparison found = compare(noise, looks[i], lit);
                assert_true(found.gain >= -1 || found.decibels > 55);
                assert_true(found.share_of_samples <= 1.02 || found.gain >= 3);
            }
}

static void smooth_data_take_longer_steps_than_noise(void **state)
{
    assert_true(compare(0, &haze, false).share_of_samples < 0.6);
    assert_true(compare(40, &haze, true).share_of_samples > 0.8);
}

static void a_thin_shell_is_preintegrated(void **state)
{
    assert_true(compare(0, &shell, false).gain > 10);
}

static void one_metal_voxel_changes_nothing(void **state)
{
    for (int i = 0; i < 4; i++) {
        fill(i < 2 ? 0 : 10);
        setup s = scene_with(**voxels, OPR_MEMORY_HOST, i % 2 ? &solid : &haze, false);
        const picture expected = render(&s, NULL);
        const double samples = samples_taken(&s, NULL);
        voxels[N - 1][0][N - 1] = 30000; // in a corner that is out of view
        assert_ok(opr_volume_update(s.volume, NULL, &err));
        const picture actual = render(&s, NULL);
        assert_near(largest_difference(&actual, &expected), 0, LEVEL); // the table spans more
        assert_near(samples_taken(&s, NULL), samples, samples / 500);
        release_setup(&s);
    }
}

static void upload(float *device)
{
#if OPR_HAVE_CUDA
    if (device)
        assert_int_equal(cudaMemcpy(device, voxels, sizeof voxels, cudaMemcpyHostToDevice),
                         cudaSuccess);
#endif
}

// Noise replaces smooth data one half at a time. The corners keep the range of values as it is.
static void follow_updates(float *device)
{
    fill(0);
    voxels[0][0][0] = -50, voxels[0][0][1] = 150;
    upload(device);
    setup s = scene_with(device ? device : **voxels, device ? OPR_MEMORY_DEVICE : OPR_MEMORY_HOST,
                         &haze, true);
    const uint64_t smooth = samples_taken(&s, NULL);
    fill(40);
    voxels[0][0][0] = -50, voxels[0][0][1] = 150;
    upload(device);
    for (int z = 0; z < N; z += N / 2)
        assert_ok(opr_volume_update_region(
            s.volume, &(opr_region){.origin = {0, 0, z}, .size = {N, N, N / 2}}, NULL, &err));
    const uint64_t updated = samples_taken(&s, NULL);
    release_setup(&s);

    s = scene_with(**voxels, OPR_MEMORY_HOST, &haze, true);
    assert_int_equal(updated, samples_taken(&s, NULL));
    assert_true(updated > smooth * 3 / 2);
    release_setup(&s);
}

static void updated_voxels_get_the_step_that_new_ones_would(void **state)
{
    follow_updates(NULL);
#if OPR_HAVE_CUDA
    float *device = NULL;
    if (backend != OPR_BACKEND_CUDA)
        return;
    assert_int_equal(cudaMalloc((void **)&device, sizeof voxels), cudaSuccess);
    follow_updates(device);
    cudaFree(device);
#endif
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_costs_more_or_errs_more_only_for_a_reason),
        cmocka_unit_test(smooth_data_take_longer_steps_than_noise),
        cmocka_unit_test(a_thin_shell_is_preintegrated),
        cmocka_unit_test(one_metal_voxel_changes_nothing),
        cmocka_unit_test(updated_voxels_get_the_step_that_new_ones_would),
    };
    return cmocka_run_group_tests(tests, open_renderer, close_renderer);
}
