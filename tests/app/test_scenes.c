// Scene files, and transfer functions saved for other programs.
#include "support/program.h"

#include "document/options.h"
#include "document/save.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

extern const char scene_version_1[], scene_version_2[], function_version_1[];

#define SMALL "--size", "64x48"

static document *given;

static int prepare(void **state)
{
    prepare_files(state);
    scratch_text("series.nrrd",
                 "NRRD0004\ntype: uint8\ndimension: 5\nsizes: 2 1 1 2 3\nkinds: domain "
                 "domain domain list time\nencoding: text\n\n"
                 "1 9 2 8  10 90 20 80  50 250 40 240\n");
    scratch_text("bare.bin", "abcdefg");
    scratch_text("soft.txt", "0.25 0.5 0.25\n");
    scratch_text("shift.txt", "1 0 0 0  0 1 0 0  0 0 1 0.1\n");
    return 0;
}

static opr_status read_scene(const char *text)
{
    opr_document_destroy(&given);
    return opr_document_open(scratch_text("scene.json", text), NULL, &given, &err);
}

// A new option fails here until a sample has it.
static void every_field_survives_saving_and_loading(void **state)
{
    for (const option *o = options; o < options + option_count; o++) {
        char key[64];
        snprintf(key, sizeof key, "\"%s\": ", o->name);
        if (o->kind != OPTION_PATH)
            assert_contains(scene_version_2, key);
    }
    assert_ok(read_scene(scene_version_2));
    assert_ok(document_save(given, scratch_path("again.json"), true, &err));
    assert_string_equal(file_text("again.json"), scene_version_2);
}

static void assert_has_all_of(json_t *newer, json_t *older)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (older, key, value)
        if (!json_is_object(json_array_get(value, 0)) && strcmp(key, "opalray_scene") != 0)
            assert_true(json_equal(value, json_object_get(newer, key)));
}

static void a_scene_of_version_1_keeps_every_key(void **state)
{
    assert_ok(read_scene(scene_version_1));
    assert_ok(document_save(given, scratch_path("migrated.json"), true, &err));
    json_t *older = json_loads(scene_version_1, 0, NULL), *newer = file_json("migrated.json");
    assert_has_all_of(newer, older);
    for (const char *const *name = WORDS("volumes", "meshes"); *name; name++)
        for (size_t i = 0; i < json_array_size(json_object_get(older, *name)); i++)
            assert_has_all_of(json_array_get(json_object_get(newer, *name), i),
                              json_array_get(json_object_get(older, *name), i));
    assert_near(json_number_at(newer, "opalray_scene"), 2, 0);
    json_decref(older);
}

// The last volume is left out, since OME-Zarr is optional. Azimuth and elevation would be saved as
// the eye that they give.
static void they_survive_being_shown_too(void **state)
{
    assert_ok(read_scene(scene_version_2));
    const int solo = given->settings.solo;
    document_remove_volume(given, given->volume_count - 1);
    given->settings.solo = solo;
    given->settings.camera.azimuth.is_set = given->settings.camera.elevation.is_set = false;
    assert_ok(document_save(given, "shown.json", true, &err));
    assert_int_equal(
        opalray("render", "shown.json", "--save-scene", "again.json", "--still", "-o", "a.png"), 0);
    char *before = read_whole_file("shown.json", NULL);
    assert_string_equal(file_text("again.json"), before);
    free(before);
}

static void a_scene_gives_the_pixels_of_its_options_wherever_it_is_moved(void **state)
{
    assert_int_equal(mkdir("case", 0700) | mkdir("case/r\u00e9 sum\u00e9 %s", 0700), 0);
    assert_int_equal(link("ball.nrrd", "case/ball.nrrd") | link("wall.obj", "case/wall.obj"), 0);
    assert_int_equal(opalray("render", "case/ball.nrrd", "--colormap", "lagoon", "--clip",
                             "0,1,0,0.3", "case/wall.obj", "--mesh-turn", "0,30,0", "--legend",
                             SMALL, "-o", "a.png", "--save-scene",
                             "case/r\u00e9 sum\u00e9 %s/s.json"),
                     0);
    assert_int_equal(rename("case", "moved"), 0);
    assert_contains(file_text("moved/r\u00e9 sum\u00e9 %s/s.json"), "\"../ball.nrrd\"");
    assert_int_equal(
        opalray("render", "--scene", "moved/r\u00e9 sum\u00e9 %s/s.json", "-o", "b.png"), 0);
    assert_int_equal(png_difference("a.png", "b.png"), 0);
}

static void options_override_a_scene_wherever_they_stand(void **state)
{
#define AIM "--eye", "0,-6,0", "--target", "0,0,0"
    assert_int_equal(opalray("render", "ball.nrrd", "--colormap", "ice", "--range", "9,99",
                             "--opacity-point", "0,0,1", "--clip", "1,0,0,0", "--marker", AIM,
                             "--save-scene", "s.json"),
                     0);
    assert_int_equal(opalray("render", SMALL, "--preset", "fire", "--scene", "s.json", "--clip",
                             "0,0,1,0", "--marker=off", "-o", "a.png"),
                     0);
    assert_int_equal(opalray("render", SMALL, "ball.nrrd", "--preset", "fire", "--clip", "0,0,1,0",
                             AIM, "-o", "b.png"),
                     0);
    assert_int_equal(png_difference("a.png", "b.png"), 0);
}

static void a_mistake_names_its_line_and_key(void **state)
{
#define SCENE(rest) "{\n\"opalray_scene\": 1,\n" rest "}"
#define VOLUMES(second)                                                                            \
    SCENE("\"volumes\": [{\"path\": \"a\", \"mode\": \"mip\"},\n{\n" second "}]")
    static const char *const cases[][2] = {
        {SCENE("\"fov\": 30,\n\"fvo\": 30"), "scene.json:4: \"fvo\": a scene has no such key"},
        {SCENE("\"fov\": 300"), ":3: \"fov\": `fov 300` is out of range"},
        {SCENE("\"eye\": [1, 2]"), ":3: \"eye\": `eye` needs X,Y,Z"},
        {SCENE("\"eye\": {}"), ":3: \"eye\": the value is of the wrong kind"},
        {SCENE("\"clip-all\": [1, 0, 0, 0]"), ":3: \"clip-all\": this takes a list of lists"},
        {SCENE("\"preset\": \"fire\""), ":3: \"preset\": belongs in one of the \"volumes\""},
        {SCENE("\"output\": \"x.png\""), ":3: \"output\": a scene has no such key"},
        {SCENE("\"volumes\": 3"), ":3: \"volumes\": must be a list"},
        {SCENE("\"fov\": 30,\n"), ":4: is not valid JSON"},
        {SCENE("\"fov\": 30,\n\"fov\": 31"), ":4: is not valid JSON (duplicate"},
        {VOLUMES("\"path\": \"b\",\n\"mode\": \"mop\""), ":6: \"mode\": `mode` has no \"mop\""},
        {VOLUMES("\"mode\": \"mip\""), ":4: \"path\": is missing"},
        {"{\"size\": [4, 4]}", ":1: \"opalray_scene\": is missing"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_fails(read_scene(cases[i][0]), OPR_ERR_FORMAT, cases[i][1]);
    assert_ok(read_scene("\xEF\xBB\xBF{\r\n\"opalray_scene\": 1\r\n}"));

    scratch_text("wrong.json", cases[1][0]);
    assert_stops("wrong.json:3: \"fov\": --fov 300 is out of range", "render", "wrong.json", "-o",
                 "a.png");
    scratch_text("new.json", "{\"opalray_scene\": 3, \"hologram\": true}");
    assert_int_equal(opalray("render", "new.json", "-o", "a.png"), 1);
    assert_contains(file_text("err.txt"),
                    "new.json: is a scene of version 3, from a newer Opalray");
    scratch_text("lost.json", SCENE("\"volumes\": [{\"path\": \"gone.nrrd\"}]"));
    assert_int_equal(opalray("render", "lost.json", "-o", "a.png"), 1);
    assert_contains(file_text("err.txt"), "gone.nrrd");
}

static void names_that_are_not_utf8_survive(void **state)
{
    assert_int_equal(link("ball.nrrd", "M\xfcller.nrrd"), 0);
    assert_runs("render", SMALL, "M\xfcller.nrrd", "--save-scene", "latin.json", "-o", "a.png");
    assert_contains(file_text("latin.json"), "{\"latin1\": \"M\u00fcller.nrrd\"}");
    assert_runs("render", "latin.json", "-o", "b.png");
    assert_int_equal(png_difference("a.png", "b.png"), 0);
}

static void a_function_that_the_first_release_saved_still_opens(void **state)
{
    assert_runs("render", SMALL, "ball.nrrd", scratch_text("first.vp.json", function_version_1),
                "--save-tf", "again.vp.json");
    assert_string_equal(file_text("again.vp.json"), function_version_1);
}

static void a_saved_function_gives_the_same_picture(void **state)
{
    static const char *const looks[][3] = {
        {"--preset=mri-glass", "--opacity-unit=0.1", "--sampling=nearest"},
        {"--colormap=ember", "--range=2,250", "--log"},
        {"--opacity-point=0,90,0", "--opacity-point=0,90,1", "--channel-color=0,1,0,1"}};
    for (size_t i = 0; i < COUNT(looks); i++) {
        assert_int_equal(opalray("render", SMALL, "ball.nrrd", looks[i][0], looks[i][1],
                                 looks[i][2], "--save-tf", "saved.vp.json", "-o", "a.png"),
                         0);
        assert_contains(json_text_at(file_json("saved.vp.json"), "@schema"), "volume-property");
        assert_int_equal(opalray("render", SMALL, "ball.nrrd", "saved.vp.json", "-o", "b.png"), 0);
        // A logarithmic curve is saved in straight pieces, and a step as a steep ramp.
        assert_in_range(png_difference("a.png", "b.png"), 0, ((int[]){0, 3, 2})[i]);
    }
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_field_survives_saving_and_loading),
        cmocka_unit_test(a_scene_of_version_1_keeps_every_key),
        cmocka_unit_test(they_survive_being_shown_too),
        cmocka_unit_test(a_scene_gives_the_pixels_of_its_options_wherever_it_is_moved),
        cmocka_unit_test(options_override_a_scene_wherever_they_stand),
        cmocka_unit_test(a_mistake_names_its_line_and_key),
        cmocka_unit_test(names_that_are_not_utf8_survive),
        cmocka_unit_test(a_function_that_the_first_release_saved_still_opens),
        cmocka_unit_test(a_saved_function_gives_the_same_picture),
    };
    return cmocka_run_group_tests(tests, prepare, NULL);
}
