// Volumes that change, device memory, second stops and the volume's own depth.
#include "support/picture.h"

#include <string.h>

#if OPR_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

enum { N = 24, VOXELS = N * N * N };

// A ball that moves and grows brighter. Its range changes with it.
static void simulate(void *voxels, opr_type type, int time)
{
    for (int i = 0; i < VOXELS; i++) {
        const int x = i % N - 5 - 4 * time, y = i / N % N - 12, z = i / N / N - 12;
        const int value = fmax(60 + 50 * time - 3 * (x * x + y * y + z * z), time);
        if (type == OPR_F32)
            ((float *)voxels)[i] = i == 7 ? NAN : value - 9.5F;
        else if (type == OPR_U8)
            ((uint8_t *)voxels)[i] = value;
        else
            ((int16_t *)voxels)[i] = value - (type == OPR_I16 ? 9 : 0);
    }
}

static opr_volume *volume_of(const void *voxels, opr_type type, bool borrow, opr_memory memory)
{
    const double h = 2.0 / N;
    opr_volume *volume = NULL;
    assert_ok(opr_volume_create(
        opr_volume_params(.size = {N, N, N}, .type = type, .voxels = voxels, .borrow = borrow,
                          .memory = memory,
                          .index_to_lps = {h, 0, 0, 0, 0, h, 0, 0, 0, 0, h, 0, -1, -1, -1, 1}),
        &volume, &err));
    return volume;
}

// What a renderer that has seen nothing else makes of the voxels.
static picture fresh_picture(setup s, const void *voxels, opr_type type, const depth_map *depth)
{
    opr_renderer *fresh = NULL;
    assert_ok(opr_renderer_create(opr_renderer_params(.backend = backend), &fresh, &err));
    s.volume = volume_of(voxels, type, true, OPR_MEMORY_HOST);
    const picture result = render_with(fresh, &s, depth);
    assert_true(mean_alpha(&result) > 0.002);
    opr_volume_destroy(&s.volume);
    opr_renderer_destroy(&fresh);
    return result;
}

static void an_updated_volume_looks_like_a_new_one(void **state)
{
    static float voxels[2][VOXELS];
    for (int borrow = 0; borrow < 2; borrow++) {
        setup s;
        make_blobs(&s, OPR_U8);
        opr_volume_destroy(&s.volume);
        s.volume = volume_of(voxels[0], OPR_I16, borrow, OPR_MEMORY_HOST);
        for (int time = 0; time < 4; time++) {
            void *now = voxels[time / 2];
            simulate(now, OPR_I16, time);
            assert_ok(opr_volume_update(s.volume, borrow && time % 2 ? NULL : now, &err));
            const picture actual = render(&s, NULL),
                          expected = fresh_picture(s, now, OPR_I16, NULL);
            assert_near(largest_difference(&actual, &expected), 0, 0);
        }
        release_setup(&s);
    }
}

static void memory_of_the_wrong_kind_is_refused(void **state)
{
    static float voxels[VOXELS];
    setup s;
    make_blobs(&s, OPR_U8);
    uint32_t pixel = 0;
    const opr_status refusal = backend == OPR_BACKEND_CPU ? OPR_ERR_UNSUPPORTED : OPR_ERR_ARGUMENT;
    opr_target *target =
        opr_target(.width = 1, .height = 1, .pixels = &pixel, .memory = OPR_MEMORY_DEVICE);
    assert_fails(opr_render(renderer, scene_of(&s), target, &err), refusal, "device memory");
    target->memory = OPR_MEMORY_HOST;
    opr_volume_destroy(&s.volume);
    s.volume = volume_of(voxels, OPR_F32, true, OPR_MEMORY_DEVICE);
    assert_fails(opr_render(renderer, scene_of(&s), target, &err), refusal, "device memory");
    assert_fails(opr_volume_load(s.volume, 0, 0, &err), OPR_ERR_UNSUPPORTED, "device memory");
    release_setup(&s);
}

static void a_device_volume_renders_to_device_memory_on_a_stream(void **state)
{
    if (backend != OPR_BACKEND_CUDA)
        skip();
#if OPR_HAVE_CUDA
    static struct {
        picture pixels;
        depth_map depth;
        float voxels[VOXELS];
    } here, *there;
    cudaStream_t stream = NULL;
    assert_int_equal(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    assert_int_equal(cudaMalloc((void **)&there, sizeof here), cudaSuccess);
    for (opr_type type = OPR_U8; type <= OPR_F32; type++) {
        setup s;
        make_blobs(&s, OPR_U8);
        opr_volume_destroy(&s.volume);
        s.volume = volume_of(there->voxels, type, false, OPR_MEMORY_DEVICE);
        here.depth = wall(&s, (double[]){0, 0, 1}, 0);
        for (int time = 0; time < 4; time++) {
            simulate(here.voxels, type, time);
            cudaMemcpyAsync(there, &here, sizeof here, cudaMemcpyHostToDevice, stream);
            assert_ok(opr_volume_update(s.volume, NULL, &err));
            assert_ok(
                opr_render(renderer, scene_of(&s),
                           opr_target(.width = SIDE, .height = SIDE, .pixels = &there->pixels,
                                      .pixel_format = OPR_PIXEL_RGBA32F, .depth = &there->depth,
                                      .memory = OPR_MEMORY_DEVICE, .cuda_stream = stream),
                           &err));
            cudaMemcpyAsync(&here.pixels, &there->pixels, sizeof here.pixels,
                            cudaMemcpyDeviceToHost, stream);
            assert_int_equal(cudaStreamSynchronize(stream), cudaSuccess);
            const picture expected = fresh_picture(s, here.voxels, type, &here.depth);
            assert_near(largest_difference(&here.pixels, &expected), 0, 0);
        }
        release_setup(&s);
    }
    cudaFree(there);
    cudaStreamDestroy(stream);
    assert_int_equal(cudaGetLastError(), cudaSuccess);
#endif
}

static void two_stops_give_the_pictures_of_two_marches(void **state)
{
    setup s;
    make_blobs(&s, OPR_I16);
    // The planes cross, so each is the nearer in half of the picture.
    const depth_map a = wall(&s, (double[]){0.6, 0, 1}, 0), b = wall(&s, (double[]){-0.3, 0, 1}, 0);
    picture first, second;
    assert_ok(opr_render(renderer, scene_of(&s),
                         opr_target(.width = SIDE, .height = SIDE,
                                    .pixel_format = OPR_PIXEL_RGBA32F, .pixels = &first,
                                    .depth = &a, .second_pixels = &second, .second_depth = &b),
                         &err));
    const picture to_a = render(&s, &a), to_b = render(&s, &b);
    assert_true(largest_difference(&to_a, &to_b) > 0.2);
    assert_near(largest_difference(&first, &to_a), 0, LEVEL / 2);
    assert_near(largest_difference(&second, &to_b), 0, LEVEL / 2);
    release_setup(&s);
}

static void surface_depth_is_where_opacity_passes_the_threshold(void **state)
{
    setup s;
    make_fog(&s, 1.4, 1.4, 1);
    look_at(&s, (vec3){0.5F, 0.2F, 3}, GLM_VEC3_ZERO, GLM_YUP);
    glm_perspective(0.7F, 1, 1, 6, s.projection);
    depth_map surface;
    uint32_t pixels[SIDE * SIDE];
    assert_ok(opr_render(renderer, scene_of(&s),
                         opr_target(.width = SIDE, .height = SIDE, .pixels = pixels,
                                    .surface_depth = surface.at[0], .surface_opacity = 0.3),
                         &err));
    // Stopping there gives that opacity.
    const picture whole = render(&s, NULL), stopped = render(&s, &surface);
    int reached = 0;
    FOR_PIXELS (x, y) {
        reached += !isnan(surface.at[y][x]);
        assert_int_equal(isnan(surface.at[y][x]) != 0, whole.at[y][x][3] < 0.3);
        assert_near(stopped.at[y][x][3], fmin(whole.at[y][x][3], 0.3), LEVEL / 4);
    }
    assert_in_range(reached, SIDE * SIDE / 5, SIDE * SIDE / 2);
    release_setup(&s);
}

static void a_left_handed_orthographic_view_is_declared(void **state)
{
    setup s;
    make_slab(&s);
    const depth_map depth = wall(&s, (double[]){0, 0, 1}, 0.25);
    for (int i = 0; i < 4; i++) { // turn eye space round, leaving clip space as it was
        s.view[i][2] *= -1;
        s.projection[2][i] *= -1;
    }
    s.scene.z_order = OPR_Z_STANDARD;
    assert_near(centre_alpha(render(&s, &depth)), 0.221, LEVEL);
    release_setup(&s);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_updated_volume_looks_like_a_new_one),
        cmocka_unit_test(memory_of_the_wrong_kind_is_refused),
        cmocka_unit_test(a_device_volume_renders_to_device_memory_on_a_stream),
        cmocka_unit_test(two_stops_give_the_pictures_of_two_marches),
        cmocka_unit_test(surface_depth_is_where_opacity_passes_the_threshold),
        cmocka_unit_test(a_left_handed_orthographic_view_is_declared),
    };
    return cmocka_run_group_tests(tests, open_renderer, close_renderer);
}
