// Undo, and the copies of a document that it rests on.
#include "document/samples.h"

#include "document/history.h"
#include "document/scene_write.h"

#include <stdio.h>
#include <stdlib.h>

static history edits;
static document *doc;

static void record(void)
{
    assert_ok(document_load(doc, &err));
    history_record(&edits, doc);
}

static void step(int direction)
{
    assert_ok(history_step(&edits, doc, direction, &err));
}

static int start(void **state)
{
    doc = document_of("series.nrrd", "plate.obj");
    record();
    return 0;
}

static int finish(void **state)
{
    history_clear(&edits);
    document_destroy(&doc);
    return 0;
}

static void every_edit_is_undone_and_redone(void **state)
{
    static const char *const changes[][2] = {{"supersample", "2"},     {"filter", "sharpen"},
                                             {"colormap", "ice"},      {"spacing", "2,2,2"},
                                             {"labels", "peaks.nrrd"}, {"solo", "2"},
                                             {"mesh-scale", "0.1"},    {"ruler", "0,0,0,1,1,1"}};
    enum { STEPS = COUNT(changes) + 3 };
    char *states[STEPS + 1] = {scene_describe_edits(doc)};
    for (size_t i = 0; i < STEPS; i++) {
        if (i < COUNT(changes))
            set_option(doc, changes[i][0], changes[i][1]);
        else if (i == STEPS - 3)
            assert_ok(document_add_volume(doc, "peaks.nrrd", &err));
        else
            (i == STEPS - 2 ? document_remove_volume : document_remove_mesh)(doc, 0);
        record();
        states[i + 1] = scene_describe_edits(doc);
    }
    for (int i = 1; i <= 2 * STEPS; i++) {
        step(i <= STEPS ? -1 : 1);
        char *now = scene_describe_edits(doc);
        assert_string_equal(now, states[abs(STEPS - i)]);
        free(now);
        if (i != STEPS)
            continue;
        // What is loaded has gone back too.
        assert_false(history_can_step(&edits, -1));
        assert_true(!document_filter(doc) && !doc->volumes->labels);
        assert_near(document_bounds_of_volumes(doc).high[0], 1.5, 0);
        assert_near(document_mesh_bounds(doc->meshes).high[0], 8, 0);
    }
    assert_false(history_can_step(&edits, 1));
    for (int i = 0; i <= STEPS; i++)
        free(states[i]);
}

static void viewing_is_no_step_and_survives_one(void **state)
{
    set_option(doc, "legend", "on");
    record();
    set_option(doc, "eye", "1,2,3");
    set_option(doc, "frame", "2");
    record();
    const opr_volume *volume = doc->volumes->volume;
    step(-1);
    assert_string_equal(get_option(doc, "legend"), "");
    assert_string_equal(get_option(doc, "eye"), "1,2,3");
    assert_string_equal(get_option(doc, "frame"), "2");
    assert_ptr_equal(doc->volumes->volume, volume); // it was not read again
    assert_false(history_can_step(&edits, -1));
}

static void another_scene_comes_back_with_its_file_and_its_camera(void **state)
{
    set_option(doc, "eye", "1,2,3");
    assert_ok(opr_document_save(doc, "first.json", &err));
    record();
    document *other = document_of("peaks.nrrd", NULL);
    document_swap(doc, other);
    document_destroy(&other);
    record();
    assert_ok(opr_document_save(doc, "second.json", &err));
    step(-1);
    assert_string_equal(doc->file->path, "first.json");
    assert_string_equal(get_option(doc, "eye"), "1,2,3");
    step(1);
    assert_string_equal(doc->file->path, "second.json");
}

static void a_closed_volume_is_read_again_or_the_step_fails(void **state)
{
    document_remove_volume(doc, 0);
    record();
    assert_null(edits.states[0]->volumes->source);
    assert_int_equal(rename("series.nrrd", "away.nrrd"), 0);
    assert_fails(history_step(&edits, doc, -1, &err), OPR_ERR_IO, "series.nrrd");
    assert_int_equal(doc->volume_count, 0);
    assert_int_equal(rename("away.nrrd", "series.nrrd"), 0);
    step(-1);
    assert_int_equal(document_frame_count(doc), 3);
}

static void a_volume_from_memory_is_kept_for_undo(void **state)
{
    opr_volume *volume = NULL;
    volume_source *source = NULL;
    assert_ok(opr_volume_create(
        opr_volume_params(.size = {2, 1, 1}, .type = OPR_U8, .voxels = "az"), &volume, &err));
    assert_ok(volume_source_wrap(volume, volume, &source, &err));
    assert_ok(document_add_volume(doc, NULL, &err));
    assert_ok(document_fill_volume(doc, 1, source, "made", &err));
    record();
    document_remove_volume(doc, 1);
    record();
    step(-1);
    assert_int_equal(doc->volume_count, 2);
    assert_ptr_equal(doc->volumes[1].volume, volume);
}

static void an_edit_ends_redo_and_old_steps_give_way(void **state)
{
    char text[16];
    for (int i = 1; i <= 150; i++) {
        snprintf(text, sizeof text, "%d", i);
        set_option(doc, "turntable", text);
        record();
    }
    while (history_can_step(&edits, -1))
        step(-1);
    assert_string_equal(get_option(doc, "turntable"), "50");
    set_option(doc, "marker", "on");
    record();
    assert_fails(history_step(&edits, doc, 1, &err), OPR_ERR_ARGUMENT, "nothing to redo");
}

static void a_copy_outlives_its_original_and_its_edits(void **state)
{
    document *copy = NULL;
    assert_ok(document_copy(doc, &copy, &err));
    set_option(doc, "mode", "iso");
    record();
    finish(state);
    doc = copy;
    assert_string_equal(doc->volumes->name, "series.nrrd");
    assert_int_equal(opr_transfer_describe(doc->volumes->transfers->of[1])->mode, OPR_MODE_MAXIMUM);
    assert_ok(document_set_frame(doc, 2, &err));
}

#define history_test(name) cmocka_unit_test_setup_teardown(name, start, finish)

int main(void)
{
    const struct CMUnitTest tests[] = {
        history_test(every_edit_is_undone_and_redone),
        history_test(viewing_is_no_step_and_survives_one),
        history_test(another_scene_comes_back_with_its_file_and_its_camera),
        history_test(a_closed_volume_is_read_again_or_the_step_fails),
        history_test(a_volume_from_memory_is_kept_for_undo),
        history_test(an_edit_ends_redo_and_old_steps_give_way),
        history_test(a_copy_outlives_its_original_and_its_edits),
    };
    return cmocka_run_group_tests(tests, write_samples, NULL);
}
