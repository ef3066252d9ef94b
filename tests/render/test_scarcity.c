// Each allocation fails in turn: the host's under the CPU back end, and the GPU's under CUDA, whose
// own runtime is linked in and must get its host memory.
#include "support/picture.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static atomic_int countdown; // the allocation that takes it to 0 fails
static atomic_int on_device; // allocations that have not been freed

static bool must_fail(void)
{
    return atomic_load(&countdown) > 0 && atomic_fetch_sub(&countdown, 1) == 1;
}

// The linker chooses these names. Without CUDA, nothing calls those of CUDA.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#define MOCK(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__) __attribute__((weak));                                         \
    type __wrap_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

enum { CUDA_OUT_OF_MEMORY = 2 };
typedef struct extent {
    size_t sides[3];
} extent;

MOCK(void *, malloc, size_t bytes)
{
    return backend == OPR_BACKEND_CPU && must_fail() ? NULL : __real_malloc(bytes);
}

MOCK(void *, calloc, size_t count, size_t bytes)
{
    return backend == OPR_BACKEND_CPU && must_fail() ? NULL : __real_calloc(count, bytes);
}

static int counted(int result)
{
    on_device += result == 0;
    return result;
}

MOCK(int, cudaMalloc, void **memory, size_t bytes)
{
    return must_fail() ? CUDA_OUT_OF_MEMORY : counted(__real_cudaMalloc(memory, bytes));
}

MOCK(int, cudaMalloc3DArray, void **array, const void *format, extent size, unsigned flags)
{
    return must_fail() ? CUDA_OUT_OF_MEMORY
                       : counted(__real_cudaMalloc3DArray(array, format, size, flags));
}

MOCK(int, cudaFree, void *memory)
{
    on_device -= memory != NULL;
    return __real_cudaFree(memory);
}

MOCK(int, cudaFreeArray, void *array)
{
    on_device -= array != NULL;
    return __real_cudaFreeArray(array);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

enum { WIDE = 20, DEEP = 72, PICTURE_SIDE = 16 };

typedef struct attempt {
    bool is_paged;
    opr_renderer *renderer;
    opr_volume *volume, *labels;
    opr_transfer *transfer;
    uint8_t pixels[PICTURE_SIDE * PICTURE_SIDE * 4];
} attempt;

static opr_status try_all(attempt *self, const setup *view)
{
    static int32_t voxels[WIDE * WIDE * DEEP];
    for (size_t i = 0; i < COUNT(voxels); i++)
        voxels[i] = i / WIDE % 7 + i / WIDE / WIDE / 3;
    const opr_volume_params *params =
        opr_volume_params(.size = {WIDE, WIDE, DEEP}, .spacing_mm = {0.04, 0.04, 0.01},
                          .type = OPR_I32, .voxels = voxels, .streamed = self->is_paged);
    const uint64_t budget = !self->is_paged ? 0 : backend == OPR_BACKEND_CPU ? 400000 : 130000;
    opr_status status = opr_renderer_create(
        opr_renderer_params(.backend = backend, .memory_budget = budget), &self->renderer, &err);
    status = status ? status : opr_volume_create(params, &self->volume, &err);
    status = status ? status : opr_volume_create(params, &self->labels, &err);
    status =
        status ? status : opr_transfer_create_automatic(self->volume, 0, 0, &self->transfer, &err);
    const opr_scene *scene =
        opr_scene(.instances = opr_instance(.volume = self->volume, .transfer = self->transfer,
                                            .labels = opr_label_map(.volume = self->labels)),
                  .instance_count = 1, .view = view->view[0], .projection = view->projection[0]);
    return status ? status
                  : opr_render(self->renderer, scene,
                               opr_target(.width = PICTURE_SIDE, .height = PICTURE_SIDE,
                                          .pixels = self->pixels),
                               &err);
}

// Whatever went wrong, the same renderer draws a small volume rightly.
static void check_and_release(attempt *self, setup *slab)
{
    if (self->renderer)
        assert_near(centre_alpha(render_with(self->renderer, slab, NULL)), fog_alpha(1), LEVEL);
    opr_renderer_destroy(&self->renderer);
    opr_transfer_destroy(&self->transfer);
    opr_volume_destroy(&self->volume);
    opr_volume_destroy(&self->labels);
    assert_int_equal(on_device, 0); // the sanitizer checks the host's
}

static void fail_each_in_turn(bool is_paged)
{
    setup slab;
    make_slab(&slab);
    attempt right = {.is_paged = is_paged};
    countdown = 1 << 30;
    assert_ok(try_all(&right, &slab));
    const int allocations = (1 << 30) - atomic_exchange(&countdown, 0);
    opr_render_stats stats = {.struct_size = sizeof stats};
    assert_ok(opr_renderer_stats(right.renderer, true, &stats, &err));
    assert_int_equal(stats.blocks_drawn > 1, is_paged);
    check_and_release(&right, &slab);

    int failures = 0;
    for (int turn = 1; turn <= allocations;
         turn += 1 + turn / 64) { // later bricks repeat the first
        attempt one = {.is_paged = is_paged};
        countdown = turn;
        const opr_status status = try_all(&one, &slab);
        countdown = 0;
        failures += status != OPR_OK;
        if (status != OPR_OK)
            assert_fails(status, OPR_ERR_MEMORY, " bytes");
        for (size_t i = 0; i < sizeof one.pixels && status == OPR_OK; i++) // it could do without
            assert_near(one.pixels[i], right.pixels[i], 8);
        check_and_release(&one, &slab);
    }
    assert_true(failures > 4);
    release_setup(&slab);
}

static void a_whole_volume_survives_every_failure(void **state)
{
    fail_each_in_turn(false);
}

static void paging_survives_every_failure(void **state)
{
    fail_each_in_turn(true);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_whole_volume_survives_every_failure),
        cmocka_unit_test(paging_survives_every_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
