// The document through its public functions: options, loading and saving.
#include "document/samples.h"

#include "document/document.h"
#include "document/options.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool file_has(const char *path, const char *words)
{
    char *text = read_whole_file(path, NULL);
    const bool has = strstr(text, words);
    free(text);
    return has;
}

static void every_kind_of_option_is_set_read_and_reset(void **state)
{
    // A name, its default, and another value.
    static const char *const cases[][3] = {
        {"legend", "", "on"},
        {"legend", "", "off"},
        {"time-label", "off", "on"},
        {"layout", "", "four"},
        {"point", "", "1,2,3,tip, left"},
        {"scissors", "", "0,0,1,0,0,0,0 1,0,0 0,1,0"},
        {"size", "", "640,480"},
        {"supersample", "1", "3"},
        {"background", "0.06,0.07,0.09", "transparent"},
        {"eye", "", "0,0,0"},
        {"near", "", "0"},
        {"fov", "", "12.5"},
        {"light", "", "0,0,1"},
        {"filter", "off", "blur:1.5"},
        {"filter", "off", "kernel:a b.txt"},
        {"show", "picture", "depth"},
        {"box", "", "on"},
        {"crop-all", "", "-1,-2,-3,0,0,0"},
        {"slice-view", "", "0,0,0,2"},
        {"keyframe", "", "3,0,-6,0,0,0,0"},
        {"keyframe", "", "3,0,-6,0,0,0,0,0,0,1"},
        {"ruler", "", "0,0,0,1,2,3"},
        {"tf", "", "a.vp"},
        {"preset", "", "ct-bone"},
        {"color", "", "1,0.5,0"},
        {"range", "", "0,0.30000000000000004"},
        {"iso", "", "7"},
        {"iso", "", "7,0"},
        {"channel", "", "0"},
        {"channel", "", "rgb"},
        {"fit-frame", "", "0"},
        {"series", "", "7"},
        {"level", "", "0"},
        {"mask", "", "m.nrrd"},
        {"hide-labels", "", "0,7-9"},
        {"label-color", "", "-5,1,0,0"},
        {"hide-channel", "", "2"},
        {"opacity-point", "", "1,40,0.5"},
        {"color-point", "", "1,40,0.5,0,1"},
        {"mesh-color", "", "0,0,0"},
        {"mesh-opacity", "1", "0"},
        {"mesh-transform", "", "1,0,0,5,0,1,0,0,0,0,1,0"},
    };
    opr_document *doc = document_of("peaks.nrrd", "plate.obj");
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *name = cases[i][0];
        char *value = strdup(cases[i][2]); // which the document must not borrow
        require(value);
        assert_string_equal(get_option(doc, name), cases[i][1]);
        set_option(doc, name, value);
        memset(value, '?', strlen(value));
        free(value);
        assert_string_equal(get_option(doc, name), cases[i][2]);
        set_option(doc, name, NULL);
        assert_string_equal(get_option(doc, name), cases[i][1]);
    }
    set_option(doc, "clip", "1,0,0,0");
    set_option(doc, "clip", "0,1,0,2");
    assert_string_equal(get_option(doc, "clip"), "1,0,0,0\n0,1,0,2");
    assert_string_equal(get_option(doc, "mesh"), "plate.obj");
    opr_document_destroy(&doc);
    assert_null(doc);
}

// A row whose kind does not suit its field would write past that.
static void each_row_of_the_table_fits_its_field(void **state)
{
    for (const option *o = options; o < options + option_count; o++) {
        const size_t flag = o->is_optional ? offsetof(optional_vector, value) : 0;
        if (o->kind == OPTION_NUMBERS || o->kind == OPTION_POSITIVE)
            assert_int_equal(o->size, flag + o->count * sizeof(double));
        if (o->kind == OPTION_INTEGERS)
            assert_int_equal(o->size, o->count * sizeof(int));
        if (o->kind == OPTION_CHOICE)
            assert_int_equal(o->size, sizeof(int));
        if (o->kind == OPTION_LIST)
            assert_int_equal(o->size,
                             o->list->items_offset + o->list->capacity * o->list->item_size);
        assert_null(strstr(o->help, "--"));
    }
}

static void a_refused_value_changes_nothing_and_names_no_flag(void **state)
{
    static const char *const cases[][4] = {
        {"eye", "1,2,3", "4,5", "`eye` needs X,Y,Z"},
        {"size", "8,8", "9,0", "`size 9,0` is out of range"},
        {"mode", "mip", "mop", "choose from composite"},
        {"color", "1,0,0", "0,0,0", "black would show nothing"},
        {"clip", "1,0,0,0", "0,0,0,1", "cannot all be 0"},
        {"keyframe", "0,1,0,0,0,0,0", "1,1,0,0,0,0,0,1", "three numbers each"},
        {"hide-channel", "1", "1e12", "whole number"},
        {"filter", "bloom", "blur:99", "out of range"},
        {"mesh-transform", "t.tfm", "1,2,3", "12 or 16"},
        {"tf", "a.vp", "", "needs a value"},
    };
    opr_document *doc = document_of("peaks.nrrd", "plate.obj");
    for (size_t i = 0; i < COUNT(cases); i++) {
        set_option(doc, cases[i][0], cases[i][1]);
        assert_fails(opr_document_set(doc, 0, cases[i][0], cases[i][2], &err), OPR_ERR_ARGUMENT,
                     cases[i][3]);
        assert_null(strstr(err.message, "--"));
        assert_int_equal(opr_document_set(doc, 0, cases[i][0], cases[i][2], NULL),
                         OPR_ERR_ARGUMENT);
        assert_string_equal(get_option(doc, cases[i][0]), cases[i][1]);
    }
    assert_fails(opr_document_set(doc, 0, "output", "a.png", &err), OPR_ERR_ARGUMENT, "no option");
    assert_fails(opr_document_set(doc, 1, "mode", "mip", &err), OPR_ERR_ARGUMENT, "no volume 1");
    assert_fails(opr_document_set(doc, 0, "mesh", NULL, &err), OPR_ERR_ARGUMENT, "only be read");
    assert_fails(opr_document_set(NULL, 0, "mode", "mip", &err), OPR_ERR_ARGUMENT, "doc is NULL");
    opr_document_destroy(&doc);
}

static void a_front_end_can_respell_the_options_in_a_message(void **state)
{
    char text[64];
    options_respell("`log` or `mesh-space ras`, see `opalray info` `", "--", option_named, text,
                    sizeof text);
    assert_string_equal(text, "--log or --mesh-space ras, see `opalray info` `");
    options_respell("a `range` b", "--", option_named, text, 6);
    assert_string_equal(text, "a --r");
}

static void loading_reads_only_what_has_changed(void **state)
{
    scratch_text("bare.bin", "abcdefgh");
    opr_document *doc = document_of("bare.bin", "plate.obj");
    assert_fails(opr_document_load(doc, &err), OPR_ERR_FORMAT, "bare.bin");
    set_option(doc, "raw-size", "2x2x2");
    set_option(doc, "raw-type", "uint8");
    assert_ok(opr_document_load(doc, &err));
    set_option(doc, "spacing", "3,3,3");
    set_option(doc, "mesh-scale", "0.5");
    assert_ok(opr_document_load(doc, &err));
    assert_near(document_bounds_of_volumes(doc).high[0], 4.5, 0);
    assert_near(document_mesh_bounds(doc->meshes).high[0], 4, 0);

    assert_int_equal(unlink("bare.bin"), 0);
    set_option(doc, "preset", "fire");
    set_option(doc, "log", "on");
    assert_fails(opr_document_load(doc, &err), OPR_ERR_ARGUMENT, "`log` shapes");
    set_option(doc, "log", NULL);
    set_option(doc, "mode", "mip");
    assert_ok(opr_document_load(doc, &err));
    assert_int_equal(opr_transfer_describe(doc->volumes->transfers->of[0])->mode, OPR_MODE_MAXIMUM);
    set_option(doc, "spacing", NULL);
    assert_fails(opr_document_load(doc, &err), OPR_ERR_IO, "bare.bin");
    opr_document_destroy(&doc);
}

static bool give_up(void *user, double fraction)
{
    return false;
}

static void loading_tells_its_notes_and_can_be_cancelled(void **state)
{
    notes heard = {0};
    opr_document *doc = NULL;
    assert_ok(opr_document_create(opr_document_params(.log = {collect_note, &heard}), &doc, &err));
    assert_ok(opr_document_add_volume_file(doc, "peaks.nrrd", &err));
    assert_ok(opr_document_add_mesh_file(
        doc, scratch_text("ras.obj", "v -1 -1 1\nv -7 -1 1\nv -1 -7 1\nf 1 2 3\n"), &err));
    assert_ok(opr_document_load(doc, &err));
    assert_contains(heard.last, "it would fit inside with `mesh-space ras`");
    opr_document_destroy(&doc);

    assert_ok(opr_document_create(opr_document_params(.progress = {give_up, NULL}), &doc, &err));
    assert_ok(opr_document_add_volume_file(doc, "peaks.nrrd", &err));
    assert_int_equal(opr_document_load(doc, &err), OPR_ERR_CANCELLED);
    opr_document_destroy(&doc);
}

static void what_is_saved_opens_again(void **state)
{
    opr_document *doc = document_of("series.nrrd", "plate.obj");
    set_option(doc, "frame", "2");
    set_option(doc, "mesh-move", "0,0.1,0");
    assert_ok(opr_document_save(doc, "saved.json", &err));
    assert_string_equal(get_option(doc, "eye"), ""); // it still fits itself to what is added
    opr_document_destroy(&doc);

    assert_ok(opr_document_open("saved.json", NULL, &doc, &err));
    assert_int_equal(opr_document_volume_count(doc), 1);
    assert_int_equal(opr_document_mesh_count(doc), 1);
    assert_string_equal(get_option(doc, "mesh-move"), "0,0.1,0");
    assert_string_equal(get_option(doc, "channel"), "all");
    assert_string_equal(get_option(doc, "frame"), "2");
    assert_string_not_equal(get_option(doc, "eye"), "");
    opr_document_destroy(&doc);
    assert_fails(opr_document_open("absent.json", NULL, &doc, &err), OPR_ERR_IO, "absent.json");
    assert_int_equal(opr_document_open("plate.obj", NULL, &doc, NULL), OPR_ERR_FORMAT);
    assert_null(doc);
}

static void saving_spares_inputs_and_backs_up_other_scenes(void **state)
{
    opr_document *mine = document_of("peaks.nrrd", NULL), *theirs = document_of(NULL, "plate.obj");
    assert_int_equal(symlink("peaks.nrrd", "alias.json"), 0);
    assert_fails(opr_document_save(mine, "alias.json", &err), OPR_ERR_IO, "one of the inputs");
    assert_fails(opr_document_save(mine, "plate.obj", &err), OPR_ERR_IO, "is not a scene");

    assert_ok(opr_document_save(mine, "plan.json", &err));
    set_option(mine, "legend", "on");
    assert_ok(opr_document_save(mine, "plan.json", &err));
    assert_int_not_equal(access("plan.json.1.bak", F_OK), 0);
    assert_ok(opr_document_save(theirs, "plan.json", &err));
    assert_true(file_has("plan.json.1.bak", "legend"));
    assert_ok(opr_document_save(mine, "plan.json", &err));
    assert_true(file_has("plan.json.2.bak", "plate.obj"));
    opr_document_destroy(&mine);
    opr_document_destroy(&theirs);
}

static void data_from_memory_are_checked_and_cannot_be_saved(void **state)
{
    opr_volume *volume = NULL;
    assert_ok(opr_volume_create(
        opr_volume_params(.size = {2, 1, 1}, .type = OPR_U8, .voxels = "az"), &volume, &err));
    opr_document *doc = document_of(NULL, NULL);
    assert_fails(opr_document_save(doc, "never.json", &err), OPR_ERR_ARGUMENT, "empty");
    assert_ok(opr_document_add_volume(doc, volume, NULL, &err));
    assert_fails(opr_document_set(doc, 0, "spacing", "1,1,1", &err), OPR_ERR_ARGUMENT, "memory");

    float corners[9] = {0, 0, 0, 5, 0, 0, 0, 1, 0};
    uint32_t indices[3] = {0, 1, 3};
    const opr_mesh_arrays *arrays = opr_mesh_arrays(.vertex_count = 3, .triangle_count = 1,
                                                    .positions = corners, .indices = indices);
    assert_fails(opr_document_add_mesh(doc, arrays, NULL, &err), OPR_ERR_ARGUMENT, "vertex 3");
    indices[2] = 2;
    assert_ok(opr_document_add_mesh(doc, arrays, "fin", &err));
    corners[3] = NAN;
    assert_fails(opr_document_add_mesh(doc, arrays, NULL, &err), OPR_ERR_ARGUMENT, "not finite");
    assert_int_equal(opr_document_mesh_count(doc), 1);

    assert_ok(opr_document_load(doc, &err));
    assert_near(document_bounds(doc).high[0], 5, 0);
    assert_fails(opr_document_save(doc, "never.json", &err), OPR_ERR_UNSUPPORTED, "never.json");
    assert_int_not_equal(access("never.json", F_OK), 0);
    opr_document_destroy(&doc);
    opr_volume_destroy(&volume);
}

static void the_hosts_decimal_comma_changes_nothing(void **state)
{
    if (!setlocale(LC_NUMERIC, "de_DE.UTF-8"))
        skip();
    opr_document *doc = document_of("peaks.nrrd", NULL);
    set_option(doc, "step", "0.25");
    assert_ok(opr_document_save(doc, "comma.json", &err));
    opr_document_destroy(&doc);
    assert_ok(opr_document_open("comma.json", NULL, &doc, &err));
    assert_string_equal(get_option(doc, "step"), "0.25");
    assert_string_equal(localeconv()->decimal_point, ",");
    setlocale(LC_NUMERIC, "C");
    assert_true(file_has("comma.json", "\"step\": 0.25"));
    opr_document_destroy(&doc);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_option_is_set_read_and_reset),
        cmocka_unit_test(each_row_of_the_table_fits_its_field),
        cmocka_unit_test(a_refused_value_changes_nothing_and_names_no_flag),
        cmocka_unit_test(a_front_end_can_respell_the_options_in_a_message),
        cmocka_unit_test(loading_reads_only_what_has_changed),
        cmocka_unit_test(loading_tells_its_notes_and_can_be_cancelled),
        cmocka_unit_test(what_is_saved_opens_again),
        cmocka_unit_test(saving_spares_inputs_and_backs_up_other_scenes),
        cmocka_unit_test(data_from_memory_are_checked_and_cannot_be_saved),
        cmocka_unit_test(the_hosts_decimal_comma_changes_nothing),
    };
    return cmocka_run_group_tests(tests, write_samples, NULL);
}
