// --memory-budget, and volumes that are too large for 32 bits.
#include "desktop.h"
#include "large.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void check_budget(const char *mib, const char *const words[])
{
    const char *all[48] = {"render",          "-o", "split.png", "--stats", "stats.json",
                           "--memory-budget", mib};
    for (size_t i = 0; words[i]; i++)
        all[7 + i] = words[i];
    assert_int_equal(wait_for_exit(start_opalray(all)), 0);
    const json_t *stats = file_json("stats.json");
    assert_true(json_number_at(stats, "peak_mib") <= strtod(mib, NULL));
    assert_true(json_number_at(json_object_get(stats, "blocks"), "drawn") > 1);
    assert_same_picture("split.png", "whole.png");
}

// The whole is drawn within a budget too, so that a GPU stores no gradients for it.
#define CHECK_BUDGETS(...)                                                                         \
    do {                                                                                           \
        assert_int_equal(                                                                          \
            opalray("render", "-o", "whole.png", "--memory-budget", "5", __VA_ARGS__), 0);         \
        check_budget("1.3", WORDS(__VA_ARGS__));                                                   \
        check_budget("0.5", WORDS(__VA_ARGS__));                                                   \
    } while (0)

static void every_budget_gives_the_same_picture(void **state)
{
    CHECK_BUDGETS(SHELLS, OUTSIDE);
    if (getenv("OPALRAY_BRIEF"))
        return;
    CHECK_BUDGETS(SHELLS, OUTSIDE, "--step", "3", "--plain-steps");
    CHECK_BUDGETS(SHELLS, OUTSIDE, "--step", "6");
    CHECK_BUDGETS(SHELLS, INSIDE, "--mesh-opacity", "0.5");
    CHECK_BUDGETS(SHELLS, OUTSIDE, "--msaa", "4", "--reversed-z", "--depth-format", "d32f");
    CHECK_BUDGETS("shells.nrrd", "--size", "200x90", "--tile", "128", "--ortho", "2", "--refine",
                  "1");
}

static void a_budget_that_is_too_small_is_refused(void **state)
{
    assert_int_equal(opalray("render", SHELLS, "-o", "no.png", "--memory-budget", "0.001"), 1);
    assert_contains(file_text("err.txt"), "too small");
    assert_int_equal(opalray("render", SHELLS, "-o", "no.png", "--memory-budget", "0"), 2);
    assert_int_equal(access("no.png", F_OK), -1);
}

// After the header come `bytes` zeros, which take no room on the disk.
static int write_sparse(const char *name, const void *header, size_t header_bytes, off_t bytes)
{
    const int file = open(name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    require(file >= 0);
    assert_int_equal(write(file, header, header_bytes), header_bytes);
    assert_int_equal(ftruncate(file, (off_t)header_bytes + bytes), 0);
    return file;
}

static double peak_host_mib(const char *name)
{
    int status = -1;
    struct rusage usage;
    const pid_t child =
        start_opalray(WORDS("render", name, "--tf", "fog.vp", "--opacity-unit", "900", "--size",
                            "32x32", "--refine", "1", "--memory-budget", "16", "-o", "fog.png"));
    require(wait4(child, &status, 0, &usage) == child);
    if (status)
        fail_msg("%s", file_text("err.txt"));
    return usage.ru_maxrss / 1024.0;
}

static void host_memory_keeps_to_the_budget(void **state)
{
#ifdef __SANITIZE_ADDRESS__
    skip(); // which holds on to what is freed
#endif
    static const char nrrd[] =
        "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 512 512 512\nencoding: raw\n\n";
    static const char meta[] =
        "NDims = 3\nDimSize = 512 512 512\nElementType = MET_UCHAR\nElementDataFile = LOCAL\n";
    char nifti[352] = {0};
    memcpy(nifti, &(int32_t){348}, 4);
    memcpy(nifti + 40, (int16_t[]){3, 512, 512, 512, 1, 1, 1, 1}, 16);
    memcpy(nifti + 70, (int16_t[]){2, 8}, 4);
    memcpy(nifti + 76, (float[]){1, 1, 1, 1, 1, 1, 1, 1, sizeof nifti}, 36);
    memcpy(nifti + 344, "n+1", 4);
    close(write_sparse("big.nrrd", nrrd, strlen(nrrd), 1 << 27));
    close(write_sparse("big.mha", meta, strlen(meta), 1 << 27));
    close(write_sparse("big.nii", nifti, sizeof nifti, 1 << 27));
    close(write_sparse("big_512x512x512_uint8.raw", "", 0, 1 << 27));
    assert_int_equal(mkdir("big.zarr", 0700), 0);
    scratch_text("big.zarr/.zarray",
                 "{\"zarr_format\": 2, \"shape\": [512, 512, 512], \"chunks\": [64, 64, 64], "
                 "\"dtype\": \"|u1\", \"compressor\": null, \"fill_value\": 0, \"order\": \"C\", "
                 "\"filters\": null}");
    close(write_sparse("big.zarr/3.4.5", "", 0, 1 << 18));

    const double otherwise = peak_host_mib("ball.nrrd");
    const char *const *names =
        WORDS("big.nrrd", "big.mha", "big.nii", "big_512x512x512_uint8.raw", "big.zarr");
    const bool has_zarr = opalray("info", "big.zarr", "--memory-budget", "16") == 0 ||
                          !strstr(file_text("err.txt"), "install");
    for (int i = 0; i < 4 + has_zarr; i++) {
        const double peak = peak_host_mib(names[i]);
        print_message("%s: %.1f MiB more than for a tiny volume\n", names[i], peak - otherwise);
        assert_true(peak - otherwise < 16 + (backend == OPR_BACKEND_CPU ? 4 : 32)); // drivers vary
    }
}

// From the front, x runs to the right and z upwards.
static void check_marker(int side, const char *budget)
{
    char header[128], voxels[64];
    snprintf(header, sizeof header,
             "NRRD0004\ntype: uint8\ndimension: 3\nsizes: %d %d %d\nencoding: raw\n\n", side, side,
             side);
    memset(voxels, 200, sizeof voxels);
    const off_t n = side, first = strlen(header), cube = sizeof voxels;
    const int file = write_sparse("sparse.nrrd", header, first, n * n * n);
    for (off_t z = n - cube; z < n; z++)
        for (off_t y = n - cube; y < n; y++)
            assert_int_equal(pwrite(file, voxels, cube, first + (z * n + y) * n + n - cube), cube);
    close(file);
    char height[16], eye[48];
    snprintf(eye, sizeof eye, "%g,-3000,%g", (side - 1) / 2.0, (side - 1) / 2.0);
    snprintf(height, sizeof height, "%d", side);
    scratch_text("marker.vp",
                 "1\n0\n0.7\n0.1\n0.2\n10\n4 50 0 100 1\n4 0 1 9 1\n8 0 1 1 1 9 1 1 1\n");
    assert_int_equal(opalray("render", "sparse.nrrd", "--tf", "marker.vp", "--ortho", height,
                             "--eye", eye, "--size", "64x64", "--refine", "1", "-o", "marker.png",
                             budget),
                     0);
    const image seen = load_png("marker.png");
    for (int i = 0; i < 64 * 64; i++)
        if (i % 64 < 60 || i / 64 > 3 || (i % 64 > 61 && i / 64 < 2))
            assert_int_equal(seen.pixels[i][0] > 128, i % 64 > 61 && i / 64 < 2);
    free(seen.pixels);
    unlink("sparse.nrrd");
}

static void a_marker_beyond_32_bits_is_at_its_corner(void **state)
{
    if (getenv("OPALRAY_BRIEF"))
        skip();
    check_marker(1300, NULL); // whole, where there is room
    check_marker(1630, "--memory-budget=256");
}

static void the_window_refines_to_what_render_writes(void **state)
{
    if (!desktop_connect())
        skip();
    assert_int_equal(opalray("render", SHELLS, "--size", "480x240", "--memory-budget", "0.5",
                             "--box", "on", "-o", "rest.png"),
                     0);
    const image expected = load_png("rest.png");
    open_window(WORDS(SHELLS, "--size", "480x240", "--memory-budget", "0.5", "--overlay", "off"));
    // A GPU rounds a sample's place in the pool, and bricks take their slots as they arrive.
    AWAIT(compare_and_free(grab_window(), expected) <= (backend == OPR_BACKEND_CUDA));

    // The notice has the corner, where the scene has only background.
    xdotool("key", "space");
    image moving = {0};
    AWAIT((free(moving.pixels), moving = grab_window(),
           memcmp(pixel_at(moving, 20, 220), pixel_at(expected, 20, 220), 3) != 0));
    free(moving.pixels);

    xdotool("key", "space", "r");
    AWAIT(compare_and_free(grab_window(), expected) <= 1);
    close_window();
    free(expected.pixels);
}

static bool convert_shells(void)
{
    return access("shells.ome.zarr", F_OK) == 0 ||
           opalray("convert", "shells.nrrd", "shells.ome.zarr") == 0;
}

#define PYRAMID "shells.ome.zarr", "--tf", "shells.vp", "--mesh", "wall.obj", "--refine", "1"

static int finest_level_drawn(void)
{
    return (int)json_integer_value(
        json_array_get(json_object_get(file_json("stats.json"), "levels"), 0));
}

static void a_pyramid_is_drawn_at_full_resolution_unless_that_is_too_large(void **state)
{
    if (!convert_shells())
        skip();
#define SMALL PYRAMID, OUTSIDE, "--size", "32x24", "--step", "0.5", "--stats", "stats.json"
    assert_int_equal(opalray("render", SMALL, "-o", "whole.png", "--memory-budget", "5"), 0);
    check_budget("3", WORDS(SMALL));
    check_budget("0.5", WORDS(SMALL, "--level", "0"));
    assert_null(strstr(file_text("err.txt"), "level"));
    assert_int_equal(opalray("render", SMALL, "-o", "coarse.png", "--memory-budget", "0.5"), 0);
    assert_contains(file_text("err.txt"), "shows level 1 of the pyramid");
    assert_int_equal(finest_level_drawn(), 1);
}

#define CHECK_WINDOW(...)                                                                          \
    do {                                                                                           \
        assert_int_equal(opalray("render", __VA_ARGS__, "--box", "on", "-o", "rest.png"), 0);      \
        const image expected = load_png("rest.png");                                               \
        open_window(WORDS(__VA_ARGS__, "--overlay", "off"));                                       \
        AWAIT(compare_and_free(grab_window(), expected) <= 1);                                     \
        close_window();                                                                            \
        free(expected.pixels);                                                                     \
    } while (0)

// The three slices need several times what the budget keeps.
static void the_window_refines_pyramids_and_slices(void **state)
{
    if (!desktop_connect() || !convert_shells())
        skip();
    CHECK_WINDOW(PYRAMID, "--size", "240x180", "--memory-budget", "3");
    CHECK_WINDOW(SHELLS, "--size", "480x360", "--memory-budget", "2", "--layout", "four");
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_budget_gives_the_same_picture),
        cmocka_unit_test(a_budget_that_is_too_small_is_refused),
        cmocka_unit_test(host_memory_keeps_to_the_budget),
        cmocka_unit_test(a_marker_beyond_32_bits_is_at_its_corner),
        window_test(the_window_refines_to_what_render_writes),
        cmocka_unit_test(a_pyramid_is_drawn_at_full_resolution_unless_that_is_too_large),
        window_test(the_window_refines_pyramids_and_slices),
    };
    return cmocka_run_group_tests(tests, prepare_shells, NULL);
}
