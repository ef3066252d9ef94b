// Updates of a region, and voxels with strides, on the host and on the device.
#include "support/picture.h"

#include <stdlib.h>
#include <string.h>

#if OPR_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

// Long enough that a patch's skip maps do not span it, and no multiple of a brick or a macrocell.
enum { X = 301, Y = 38, Z = 35, VOXELS = X * Y * Z, BYTES = VOXELS * 8 };

typedef struct field {
    opr_type type;
    char *host, *device; // the second may be NULL
    int voxels_read;
} field;

static void store(field *f, size_t index, int value)
{
    if (f->type == OPR_U8)
        ((uint8_t *)f->host)[index] = value;
    else if (f->type == OPR_I16)
        ((int16_t *)f->host)[index] = value;
    else if (f->type == OPR_F32)
        ((float *)f->host)[index] = value;
    else
        ((double *)f->host)[index] = value;
}

static void upload(const field *f)
{
#if OPR_HAVE_CUDA
    if (f->device)
        assert_int_equal(cudaMemcpy(f->device, f->host, BYTES, cudaMemcpyHostToDevice),
                         cudaSuccess);
#endif
}

// Empty, but for a voxel of the greatest value in a corner.
static field field_create(opr_type type, bool on_device)
{
    field f = {.type = type, .host = calloc(1, BYTES)};
    require(f.host);
    store(&f, 0, 200);
#if OPR_HAVE_CUDA
    if (on_device)
        assert_int_equal(cudaMalloc((void **)&f.device, BYTES), cudaSuccess);
#endif
    upload(&f);
    return f;
}

static void field_release(field *f)
{
    free(f->host);
#if OPR_HAVE_CUDA
    if (f->device)
        cudaFree(f->device);
#endif
}

static opr_volume_params header_of(const field *f)
{
    const double x = 2.0 / X, y = 1.6 / Y, z = 1.6 / Z;
    return *opr_volume_params(.size = {X, Y, Z}, .type = f->type, .borrow = true,
                              .voxels = f->device ? f->device : f->host,
                              .memory = f->device ? OPR_MEMORY_DEVICE : OPR_MEMORY_HOST,
                              .index_to_lps = {x, 0, 0, 0, 0, y, 0, 0, 0, 0, z, 0, -1, -0.8, -0.8,
                                               1});
}

static opr_volume *volume_of(opr_volume_params header)
{
    opr_volume *volume = NULL;
    assert_ok(opr_volume_create(&header, &volume, &err));
    return volume;
}

static opr_region paint(field *f, uint64_t *seed, int value)
{
    static const int size[3] = {X, Y, Z};
    opr_region region = {0};
    for (int axis = 0; axis < 3; axis++) {
        region.origin[axis] =
            fmax(random_unit(seed) * 1.2 * size[axis] - 0.2 * size[axis], axis == 0);
        region.size[axis] =
            fmin(1 + random_unit(seed) * size[axis] / 2, size[axis] - region.origin[axis]);
    }
    for (int64_t i = 0; i < region.size[0] * region.size[1] * region.size[2]; i++) {
        const int64_t x = i % region.size[0], y = i / region.size[0] % region.size[1],
                      z = i / region.size[0] / region.size[1];
        store(f, ((region.origin[2] + z) * Y + region.origin[1] + y) * X + region.origin[0] + x,
              value);
    }
    return region;
}

// The number of samples shows skip maps that are stale or merely cautious.
static void assert_as_new(setup *s, const field *f, bool as_labels)
{
    const uint64_t samples = samples_taken(s, NULL);
    const picture shown = render(s, NULL);
    opr_renderer *used = renderer;
    assert_ok(opr_renderer_create(opr_renderer_params(.backend = backend), &renderer, &err));
    setup fresh = *s;
    opr_volume *volume = volume_of(header_of(&(field){.type = f->type, .host = f->host}));
    fresh.volume = as_labels ? s->volume : volume;
    fresh.instance.labels = as_labels ? opr_label_map(.volume = volume) : NULL;
    const picture expected = render(&fresh, NULL);
    assert_int_equal(samples, samples_taken(&fresh, NULL));
    assert_near(largest_difference(&shown, &expected), 0, 0);
    opr_volume_destroy(&volume);
    opr_renderer_destroy(&renderer);
    renderer = used;
}

// It paints and erases, several regions at a time, and once goes beyond the range.
static void a_patched_volume_looks_like_a_new_one(void **state)
{
    static const opr_type types[] = {OPR_U8, OPR_I16, OPR_F32, OPR_F64};
    uint64_t seed = 5;
    for (int kind = 0; kind < (backend == OPR_BACKEND_CUDA ? 7 : 4); kind++) {
        field f = field_create(types[kind % 4], kind >= 4);
        setup s;
        make_blobs(&s, OPR_U8);
        opr_volume_destroy(&s.volume);
        s.volume = volume_of(header_of(&f));
        RESTYLE(&s, p.sampling = kind == 1 ? OPR_SAMPLING_CUBIC : OPR_SAMPLING_LINEAR,
                p.lighting = kind == 2 ? OPR_LIGHTING_SHADOWS : OPR_LIGHTING_PHONG);
        render(&s, NULL);
        for (int round = 0; round < 5; round++) {
            for (int i = 0; i < (round == 3 ? 20 : 1 + round); i++) {
                const opr_region region = paint(&f, &seed,
                                                round == 4 && !i ? 250
                                                : i % 2          ? 0
                                                                 : 150 + i);
                assert_ok(opr_volume_update_region(s.volume, &region, NULL, &err));
            }
            upload(&f);
            assert_as_new(&s, &f, false);
        }
        const picture last = render(&s, NULL);
        assert_true(mean_alpha(&last) > 0.01);
        release_setup(&s);
        field_release(&f);
    }
}

static opr_status read_field(void *user, const opr_region *region, void *voxels, opr_error *error)
{
    field *f = user;
    f->voxels_read += region->size[0] * region->size[1] * region->size[2];
    opr_volume *whole = volume_of(header_of(f));
    opr_region own = *region;
    own.channel = 0;
    const opr_status status = opr_volume_read(whole, &own, voxels, error);
    opr_volume_destroy(&whole);
    return status;
}

static void only_the_region_is_read_and_only_for_its_channel(void **state)
{
    for (int as_labels = 0; as_labels < 2; as_labels++) {
        field f = field_create(OPR_U8, false);
        opr_volume_params header = header_of(&f);
        header.voxels = NULL;
        header.read = read_field;
        header.user = &f;
        header.channels = 2;
        setup s;
        make_blobs(&s, OPR_U8);
        opr_volume *own = s.volume, *live = volume_of(header);
        s.volume = as_labels ? own : live;
        s.instance.labels = as_labels ? opr_label_map(.volume = live) : NULL;
        render(&s, NULL);
        f.voxels_read = 0;
        opr_region region = {{130, 16, 16}, {40, 1, 1}, .channel = 1};
        assert_ok(opr_volume_update_region(live, &region, NULL, &err));
        render(&s, NULL);
        assert_int_equal(f.voxels_read, 0);
        region.channel = 0;
        for (int value = 200; value <= 201; value++) { // the second is new, so all is read
            memset(f.host + (16 * Y + 16) * X + 130, value, 40);
            assert_ok(opr_volume_update_region(live, &region, NULL, &err));
            assert_as_new(&s, &f, as_labels);
            assert_true(value == 200 ? f.voxels_read <= 48 * 9 * 9 : f.voxels_read >= VOXELS);
        }
        s.volume = own;
        opr_volume_destroy(&live);
        release_setup(&s);
        field_release(&f);
    }
}

static void a_volume_with_its_own_copy_takes_the_regions_voxels(void **state)
{
    opr_volume *volume = volume_of(
        *opr_volume_params(.size = {3, 2, 2}, .type = OPR_U8, .voxels = (uint8_t[12]){0}));
    const opr_region region = {.origin = {1, 0, 1}, .size = {2, 2, 1}};
    uint8_t all[12];
    opr_statistics values = OPR_INIT(opr_statistics);
    assert_ok(opr_volume_statistics(volume, 0, 0, &values, &err));
    assert_fails(opr_volume_update_region(volume, &region, NULL, &err), OPR_ERR_ARGUMENT,
                 "own copy");
    assert_fails(opr_volume_update(volume, NULL, &err), OPR_ERR_ARGUMENT, "own copy");
    assert_fails(opr_volume_update_region(volume, &(opr_region){.size = {4, 1, 1}}, all, &err),
                 OPR_ERR_ARGUMENT, "along x");
    assert_ok(opr_volume_update_region(volume, &region, (uint8_t[]){1, 2, 3, 4}, &err));
    assert_ok(opr_volume_read(volume, &(opr_region){.size = {3, 2, 2}}, all, &err));
    assert_memory_equal(all, ((uint8_t[]){0, 0, 0, 0, 0, 0, 0, 1, 2, 0, 3, 4}), sizeof all);
    assert_ok(opr_volume_statistics(volume, 0, 0, &values, &err));
    assert_near(values.max, 4, 0);
    opr_volume_destroy(&volume);
}

// The second of two interleaved channels, with z fastest and y running backwards.
static void strided_voxels_look_like_packed_ones(void **state)
{
    for (int kind = 0; kind < (backend == OPR_BACKEND_CUDA ? 3 : 2); kind++) {
        uint64_t seed = 3;
        field packed = field_create(OPR_F32, false), strided = field_create(OPR_F32, kind == 2);
        opr_volume_params header = header_of(&strided);
        header.channels = 2;
        header.borrow = kind > 0;
        header.voxels = (const char *)header.voxels + 8 * Z * (Y - 1);
        memcpy(header.strides, (int64_t[]){8 * Z * Y, -8 * Z, 8, 4, 0}, sizeof header.strides);
        setup s;
        make_blobs(&s, OPR_U8);
        opr_volume_destroy(&s.volume);
        s.volume = volume_of(header);
        s.instance.channel = 1;
        for (int round = 0; round < 3; round++) {
            const opr_region region = paint(&packed, &seed, 180);
            for (int i = 0; i < VOXELS; i++)
                store(&strided, 2 * ((i % X * Y + Y - 1 - i / X % Y) * Z + i / X / Y) + 1,
                      ((float *)packed.host)[i]);
            upload(&strided);
            opr_region own = region;
            own.channel = 1;
            assert_ok(round && kind ? opr_volume_update_region(s.volume, &own, NULL, &err)
                                    : opr_volume_update(s.volume, header.voxels, &err));
            const picture shown = render(&s, NULL);
            setup plain = s;
            plain.volume = volume_of(header_of(&packed));
            plain.instance.channel = 0;
            opr_renderer *fresh = NULL;
            assert_ok(opr_renderer_create(opr_renderer_params(.backend = backend), &fresh, &err));
            const picture expected = render_with(fresh, &plain, NULL);
            assert_near(largest_difference(&shown, &expected), 0, 0);
            assert_true(round < 2 || mean_alpha(&shown) > 0.002);
            opr_renderer_destroy(&fresh);
            opr_volume_destroy(&plain.volume);
        }
        opr_pick_result found = OPR_INIT(opr_pick_result);
        int hits = 0;
        for (int i = 0; i < 100; i++) {
            assert_ok(
                opr_pick(renderer, scene_of(&s),
                         opr_pick_params(.width = 10, .height = 10, .x = i % 10, .y = i / 10.0),
                         &found, &err));
            hits += found.kind == OPR_PICK_SURFACE && found.value > 100 && found.value <= 180.01;
        }
        assert_true(hits > 0);
        header.strides[0] = 6;
        assert_fails(opr_volume_create(&header, &(opr_volume *){0}, &err), OPR_ERR_ARGUMENT,
                     "multiples of 4");
        release_setup(&s);
        field_release(&packed);
        field_release(&strided);
    }
}

enum { CHANNELS = 3 };

// With `apart`, a crop box that cuts nothing off keeps the GPU from packing them into one texel.
static picture render_channels(setup *s, bool apart)
{
    static const opr_box all = {{-9, -9, -9}, {9, 9, 9}};
    opr_instance others[CHANNELS - 1];
    for (int c = 1; c < CHANNELS; c++)
        others[c - 1] = *opr_instance(.volume = s->volume, .transfer = s->transfer, .channel = c,
                                      .emission = c / 4.0, .crop = apart && c == 1 ? &all : NULL);
    return render_together(s, others, CHANNELS - 1, NULL);
}

static void channels_in_one_texel_follow_each_change(void **state)
{
    uint64_t seed = 9;
    for (opr_type type = OPR_U8; type <= OPR_I16; type++) {
        field f = field_create(type, false);
        for (int c = 1; c < CHANNELS; c++)
            store(&f, (size_t)c * VOXELS, 200);
        opr_volume_params header = header_of(&f);
        header.channels = CHANNELS;
        setup s;
        make_blobs(&s, OPR_U8);
        opr_volume_destroy(&s.volume);
        s.volume = volume_of(header);
        RESTYLE(&s, p.lighting = OPR_LIGHTING_OFF);
        picture shown = render_channels(&s, false);
        for (int round = 0; round < 9; round++) {
            const int c = round % CHANNELS;
            field own = {type, .host = f.host + (size_t)c * VOXELS * opr_type_size(type)};
            opr_region region = paint(&own, &seed, 150 + round);
            region.channel = c;
            assert_ok(round == 4 ? opr_volume_update(s.volume, NULL, &err)
                                 : opr_volume_update_region(s.volume, &region, NULL, &err));
            if (round == 6)
                RESTYLE(&s, p.opacity_unit_mm *= 2);
            shown = render_channels(&s, false);
            const picture expected = render_channels(&s, true);
            assert_near(largest_difference(&shown, &expected), 0, LEVEL);
        }
        assert_true(mean_alpha(&shown) > 0.005);
        release_setup(&s);
        field_release(&f);
    }
}

static double ripples(const double p[3])
{
    return 100 + 100 * sin(9 * p[0]) * sin(7 * p[1]) * sin(5 * p[2]);
}

// One thread copies a volume to the GPU at once, and several copy it in slabs.
static void a_large_volume_arrives_whole_in_slabs(void **state)
{
    static const int sizes[2][3] = {{301, 260, 250}, {2500, 2100, 4}};
    if (backend != OPR_BACKEND_CUDA)
        skip();
    for (int i = 0; i < 2; i++) {
        const int *size = sizes[i];
        setup s;
        make_blobs(&s, OPR_U8);
        opr_volume_destroy(&s.volume);
        s.volume = make_volume(OPR_F32, size,
                               (double[]){2.0 / size[0], 2.0 / size[1], 2.0 / size[2]}, ripples);
        opr_renderer *alone = NULL;
        assert_ok(opr_renderer_create(opr_renderer_params(.backend = backend, .threads = 1), &alone,
                                      &err));
        const picture shown = render(&s, NULL), expected = render_with(alone, &s, NULL);
        assert_near(largest_difference(&shown, &expected), 0, 0);
        assert_true(mean_alpha(&shown) > 0.01);
        opr_renderer_destroy(&alone);
        release_setup(&s);
    }
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_patched_volume_looks_like_a_new_one),
        cmocka_unit_test(only_the_region_is_read_and_only_for_its_channel),
        cmocka_unit_test(a_volume_with_its_own_copy_takes_the_regions_voxels),
        cmocka_unit_test(strided_voxels_look_like_packed_ones),
        cmocka_unit_test(channels_in_one_texel_follow_each_change),
        cmocka_unit_test(a_large_volume_arrives_whole_in_slabs),
    };
    return cmocka_run_group_tests(tests, open_renderer, close_renderer);
}
