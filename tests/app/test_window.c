// The real window, driven from outside. Run it on a display of its own, such as Xvfb.
#include "desktop.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define BALL "ball.nrrd", "--mesh", "wall.obj", "--size", "320x240"

// What `render` makes of the same options.
#define RENDERED(...)                                                                              \
    (require(opalray("render", "-o", "rendered.png", "--box", "on", "--marker", __VA_ARGS__) ==    \
             0),                                                                                   \
     load_png("rendered.png"))

static void at_rest_the_window_shows_what_render_writes(void **state)
{
    const image expected = RENDERED(BALL), larger = RENDERED(BALL, "--size", "432x324");
    open_window(WORDS(BALL, "--overlay", "off", "--marker"));
    int tries = 0;
    while (compare_and_free(grab_window(), expected) != 0 && ++tries < 100)
        pause_ms(100);
    assert_true(tries < 100);

    xdotool("key", "i"); // the overlay is on the screen but not in screenshots
    assert_int_equal(compare_and_free(screenshot(), expected), 0);
    pause_ms(300);
    assert_true(compare_and_free(grab_window(), expected) > 100);
    resize_window(1, 1);
    pause_ms(300); // under Xvfb, NVIDIA's driver can miss a resize that comes during another
    resize_window(432, 324);
    assert_in_range(compare_and_free(screenshot(), larger), 0, 1);
    close_window();
    free(expected.pixels);
    free(larger.pixels);
}

// How many rows, from the top, are as they will be.
static int rows_finished(image shown, image expected)
{
    const size_t width = expected.width;
    int rows = 0;
    while (rows < expected.height &&
           memcmp(shown.pixels + rows * width, expected.pixels + rows * width, 4 * width) == 0)
        rows++;
    free(shown.pixels);
    return rows;
}

// A sanitizer makes it slow enough with fewer samples.
#define SLOW                                                                                       \
    BALL, "--backend", "cpu", "--size", "480x360", "--sampling", "cubic", "--step", "1",           \
        "--refine", getenv("OPALRAY_BRIEF") ? "6" : "64", "--reversed-z"

static void a_slow_picture_comes_in_bands(void **state)
{
    const image expected = RENDERED(SLOW), filtered = RENDERED(SLOW, "--filter", "bloom");
    setenv("OMP_NUM_THREADS", "1", 1);
    open_window(WORDS(SLOW, "--overlay", "off", "--marker"));
    int stages = 0, rows = 0;
    for (int before = 0; rows < expected.height; before = rows, stages++)
        AWAIT((rows = rows_finished(grab_window(), expected)) > before);
    print_message("seen at %d stages\n", stages);
    assert_true(stages >= 4);
    close_window();

    unsetenv("OMP_NUM_THREADS");
    open_window(WORDS(SLOW, "--filter", "bloom", "--overlay", "off", "--marker"));
    AWAIT(compare_and_free(grab_window(), filtered) <= 1);
    close_window();
    free(expected.pixels);
    free(filtered.pixels);
}

static void the_window_takes_the_same_framebuffer_options(void **state)
{
#define OPTIONS BALL, "--msaa", "4", "--reversed-z", "--depth-format", "d32f", "--filter", "bloom"
    const image expected = RENDERED(OPTIONS), unfiltered = RENDERED(OPTIONS, "--filter", "off");
    open_window(WORDS(OPTIONS));
    assert_int_equal(compare_and_free(screenshot(), expected), 0);
    xdotool("key", "f");
    assert_int_equal(compare_and_free(screenshot(), unfiltered), 0);
    close_window();
    assert_true(compare_and_free(expected, unfiltered) > 5);
    free(unfiltered.pixels);
}

static void keys_reach_what_options_do(void **state)
{
#define MIXED BALL, "--mesh-opacity", "0.5", "slab.nrrd", "--tf", "fog.vp"
#define FROM_ABOVE "--eye", "0,0,9", "--target", "0,0,0.2", "--up", "0,1,0"
    const image shadows =
        RENDERED(BALL, "--lighting", "shadows", "--sampling", "cubic", "--mesh-opacity", "0.4");
    const image cut = RENDERED(MIXED, FROM_ABOVE, "--clip-all", "0,0,-1,0.2");
    open_window(WORDS(BALL));
    xdotool("key", "l", "shift+n", "g");
    assert_int_equal(compare_and_free(screenshot(), shadows), 0);
    close_window();
    open_window(WORDS(MIXED, FROM_ABOVE));
    xdotool("key", "x");
    assert_int_equal(compare_and_free(screenshot(), cut), 0);
    xdotool("key", "v");
    assert_true(compare_and_free(screenshot(), cut) > 50);
    xdotool("key", "v", "v");
    assert_int_equal(compare_and_free(screenshot(), cut), 0);
    close_window();
    free(shadows.pixels);
    free(cut.pixels);
}

static void d_steps_through_the_modes_that_work(void **state)
{
    assert_int_equal(opalray("doctor", "--json"), 0);
    json_t *modes = json_incref(json_object_get(file_json("out.txt"), "depth_modes"));
    open_window(WORDS(BALL, "--stats", "stats.json", "--msaa", "0"));
    await_title("(auto)");
    const image expected = screenshot();
    int visited = 0;
    for (size_t i = 1; i < json_array_size(modes); i++) {
        const json_t *mode = json_array_get(modes, i);
        if (!json_is_true(json_object_get(mode, "available")))
            continue;
        xdotool("key", "d");
        const int difference = compare_and_free(screenshot(), expected);
        const char *name = json_text_at(mode, "name");
        assert_string_equal(strrchr(window_title(), ' ') + 1, name);
        assert_true(strcmp(name, "off") == 0 ? difference > 50 : difference <= 1);
        visited++;
    }
    assert_true(visited >= 5);
    xdotool("key", "d");
    await_title("(auto)");
    xdotool("key", "shift+d", "shift+d");
    await_title(" - host");
    close_window();
    assert_string_equal(json_text_at(file_json("stats.json"), "depth_mode"), "host");
    free(expected.pixels);
    json_decref(modes);
}

static void drag(const char *button)
{
    xdotool("mousemove", "100", "70", "mousedown", button, "mousemove", "120", "80", "mousemove",
            "140", "100", "mouseup", button);
}

static void the_mouse_moves_the_camera_and_r_resets_it(void **state)
{
    open_window(WORDS(BALL));
    const image home = screenshot();
    image panned = {0};
    for (int gesture = 0; gesture < 5; gesture++) {
        if (gesture < 3)
            drag((const char *[]){"1", "2", "3"}[gesture]);
        if (gesture == 3)
            xdotool("click", "--repeat", "25", "--delay", "5", "4"); // into the volume
        if (gesture == 4) {
            xdotool("keydown", "shift");
            drag("1");
            xdotool("keyup", "shift");
            assert_in_range(compare_and_free(screenshot(), panned), 0, 1);
        }
        if (gesture == 1)
            panned = screenshot();
        assert_true(compare_and_free(screenshot(), home) > 50);
        xdotool("key", "r");
        assert_int_equal(compare_and_free(screenshot(), home), 0);
    }
    close_window();
    free(home.pixels);
    free(panned.pixels);
}

static void keys_change_the_picture_and_change_it_back(void **state)
{
    static const char *const pairs[][2] = {
        {"z", "z"},       {"f", "f"},       {"c", "c"},       {"l", "shift+l"}, {"n", "shift+n"},
        {"m", "shift+m"}, {"k", "shift+k"}, {"x", "shift+x"}, {"g", "g"},       {"b", "b"},
        {"5", "o"},       {"p", "shift+p"}, {"t", "shift+t"}, {"Left", "0"}};
    open_window(WORDS(BALL));
    const image home = screenshot();
    for (size_t i = 0; i < COUNT(pairs); i++) {
        xdotool("key", pairs[i][0]);
        if (compare_and_free(screenshot(), home) <= 2)
            fail_msg("%s changed nothing", pairs[i][0]);
        xdotool("key", pairs[i][1]);
        assert_in_range(compare_and_free(screenshot(), home), 0, 1);
    }
    xdotool("key", "e");
    assert_in_range(compare_and_free(screenshot(), home), 0, 1);
    close_window();
    free(home.pixels);
}

static void number_keys_look_along_the_axes(void **state)
{
    static const char *const views[][3] = {
        {"1", "0,-6,0", "0,0,1"}, {"shift+3", "-6,0,0", "0,0,1"}, {"7", "0,0,6", "0,-1,0"}};
    for (size_t i = 0; i < COUNT(views); i++) {
        const image expected =
            RENDERED(BALL, "--target", "0,0,0", "--eye", views[i][1], "--up", views[i][2]);
        open_window(WORDS(BALL, "--target", "0,0,0", "--eye", "4,4,2"));
        xdotool("key", views[i][0]);
        assert_in_range(compare_and_free(screenshot(), expected), 0, 1);
        close_window();
        free(expected.pixels);
    }
}

static void geometry_and_volume_coincide_on_a_scaled_desktop(void **state)
{
    for (int halves = 3; halves <= 4; halves++) {
        desktop_set_dpi(48 * halves);
        open_window(WORDS("slab.nrrd", "--tf", "fog.vp", "--mesh", "wall.obj", "--mesh-color",
                          "1,0,0", "--size", "200x150", "--background", "0,0,0", "--eye",
                          "0.2,1.2,3", "--target", "0.2,1.2,0", "--up", "0,1,0", "--ortho", "1.2",
                          "--msaa", "0", "--overlay", "off"));
        const image picture = screenshot();
        assert_int_equal(picture.width, 100 * halves);
        assert_int_equal(picture.height, 75 * halves);
        int covered = 0;
        for (int i = 0; i < picture.width * picture.height; i++) {
            const uint8_t *pixel = picture.pixels[i];
            const bool on_wall = pixel[0] > pixel[1] + 50;
            covered += on_wall;
            // The wall's highlight shines through the fog too.
            assert_near(pixel[1] * LEVEL, on_wall ? 0.393 + 0.607 * 0.3 : 0.632, 2 * LEVEL);
        }
        assert_near(covered / (double)(picture.width * picture.height), 0.375 * 0.75, 0.005);
        free(picture.pixels);
        close_window();
    }
}

static void a_dropped_file_opens_and_a_bad_one_changes_nothing(void **state)
{
    const image expected = RENDERED("ball.nrrd", "--size", "320x240");
    open_window(WORDS("slab.nrrd", "--size", "320x240"));
    drop_file(scratch_path("ball.nrrd"));
    await_title("ball.nrrd");
    assert_int_equal(compare_and_free(screenshot(), expected), 0);

    drop_file(scratch_text("broken.nrrd", "NRRD0004\ntype: uint8\n"));
    await_message("broken.nrrd");
    assert_int_equal(compare_and_free(screenshot(), expected), 0);
    await_title("ball.nrrd");

    drop_file(scratch_path("wall.obj"));
    const image with_wall = screenshot();
    drop_file(scratch_path("fog.vp"));
    assert_true(compare_and_free(screenshot(), with_wall) > 50);
    assert_true(compare_and_free(with_wall, expected) > 50);
    close_window();
    free(expected.pixels);
}

// Zeros in gzip members of a MiB. All are decoded, since the checksums lie among them.
static const char *save_slow_volume(const char *name, int members)
{
    static uint8_t zeros[1 << 20];
    uint8_t member[2048];
    z_stream z = {
        .next_in = zeros, .avail_in = sizeof zeros, .next_out = member, .avail_out = sizeof member};
    assert_int_equal(deflateInit2(&z, 9, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY), Z_OK);
    assert_int_equal(deflate(&z, Z_FINISH), Z_STREAM_END);
    deflateEnd(&z);
    FILE *file = fopen(scratch_path(name), "wb");
    require(file);
    for (int i = 0; i < members; i++)
        fwrite(member, 1, z.total_out, file);
    assert_int_equal(fclose(file), 0);
    return scratch_path(name);
}

#define ENDLESS "slow_1x1x1_uint8.raw.gz", 1 << 16

static void a_slow_start_shows_progress_and_esc_gives_up(void **state)
{
    open_window_until("Opalray: loading", WORDS(save_slow_volume(ENDLESS), "--size", "320x240",
                                                "--background", "0,0,0"));
    const image black = RENDERED("slab.nrrd", "--size", "320x240", "--background", "0,0,0", "--eye",
                                 "0,0,9", "--target", "0,0,10", "--up", "0,1,0");
    AWAIT(compare_and_free(grab_window(), black) > 100); // the title comes before the first frame
    close_window();
    free(black.pixels);
}

static void the_window_runs_while_loading_and_esc_cancels(void **state)
{
    open_window(WORDS("ball.nrrd", "--size", "320x240"));
    drop_file(save_slow_volume(ENDLESS));
    xdotool("key", "shift+d");
    await_title("off");
    xdotool("key", "Escape");
    await_message("slow_1x1x1_uint8.raw.gz: loading was cancelled");
    await_title("ball.nrrd");
    drop_file(scratch_path("slab.nrrd"));
    await_title("slab.nrrd");
    close_window();
}

// Processor time, in clock ticks, of all the process's threads.
static long ticks_used(pid_t process)
{
    char path[64], line[1024];
    snprintf(path, sizeof path, "/proc/%d/stat", (int)process);
    FILE *file = fopen(path, "r");
    require(file && fgets(line, sizeof line, file));
    fclose(file);
    char *field = strrchr(line, ')');
    for (int i = 0; i < 12 && field; i++)
        field = strchr(field + 1, ' ');
    require(field);
    const long user = strtol(field, &field, 10);
    return user + strtol(field, NULL, 10);
}

static void an_idle_window_does_no_work(void **state)
{
    const pid_t process = open_window(WORDS(BALL, "--stats", "stats.json"));
    xdotool("key", "space");
    long before = ticks_used(process);
    pause_ms(1200);
    assert_true(ticks_used(process) - before > 10);
    xdotool("key", "space");
    free(screenshot().pixels);
    pause_ms(3000); // until the message about the screenshot has gone
    before = ticks_used(process);
    xdotool("mousemove", "50", "50");
    pause_ms(1500);
    assert_in_range(ticks_used(process) - before, 0, 2);
    close_window();
    assert_true(json_number_at(file_json("stats.json"), "frames_per_second") > 1);
}

int main(int argc, char **argv)
{
    choose_desktop(argc, argv);
    const struct CMUnitTest tests[] = {
        window_test(at_rest_the_window_shows_what_render_writes),
        window_test(a_slow_picture_comes_in_bands),
        window_test(the_window_takes_the_same_framebuffer_options),
        window_test(keys_reach_what_options_do),
        window_test(d_steps_through_the_modes_that_work),
        window_test(the_mouse_moves_the_camera_and_r_resets_it),
        window_test(keys_change_the_picture_and_change_it_back),
        window_test(number_keys_look_along_the_axes),
        window_test(geometry_and_volume_coincide_on_a_scaled_desktop),
        window_test(a_dropped_file_opens_and_a_bad_one_changes_nothing),
        window_test(a_slow_start_shows_progress_and_esc_gives_up),
        window_test(the_window_runs_while_loading_and_esc_cancels),
        window_test(an_idle_window_does_no_work),
    };
    return cmocka_run_group_tests(tests, prepare_files, NULL);
}
