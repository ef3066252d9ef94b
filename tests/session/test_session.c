// Sessions through their public functions.
#include "document/samples.h"
#include "support/program.h"

#include "document/options.h"

#include <opalray/session.h>

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static opr_session *session;

static opr_session *new_session(void)
{
    opr_session *made = NULL;
    assert_ok(opr_session_create(opr_session_params(.backend = backend), &made, &err));
    return made;
}

static int prepare(void **state)
{
    prepare_files(state);
    write_samples(state);
    session = new_session();
    return 0;
}

static int finish(void **state)
{
    opr_session_destroy(&session);
    return session != NULL;
}

static opr_document *small_document(const char *volume, const char *mesh)
{
    opr_document *doc = document_of(volume, mesh);
    set_option(doc, "size", "64x48");
    return doc;
}

static void export_to(opr_session *drawer, opr_document *doc, const char *path)
{
    assert_ok(opr_session_export(drawer, doc, path, NULL, &err));
}

// One session draws them all, so whatever it wrongly kept from one picture would show in the next.
static void each_edit_gives_the_pixels_of_the_program(void **state)
{
    static const char *const edits[][2] = {
        {"preset", "fire"},      {"msaa", "4"},         {"msaa", "0"},
        {"depth-format", "d16"}, {"reversed-z", "on"},  {"size", "200x90"},
        {"mesh-opacity", "0.5"}, {"reversed-z", "off"}, {"legend", "on"},
        {"mesh-scale", "0.5"},   {"filter", "blur:2"},  {"supersample", "2"},
        {"lighting", "shadows"}};
    opr_document *doc = small_document("ball.nrrd", "wall.obj");
    char words[COUNT(edits)][40];
    const char *command[COUNT(edits) + 8] = {"render",       "ball.nrrd", "wall.obj",
                                             "--size=64x48", "-o",        "program.png"};
    for (size_t i = 0; i < COUNT(edits); i++) {
        set_option(doc, edits[i][0], edits[i][1]);
        snprintf(words[i], sizeof *words, "--%s=%s", edits[i][0], edits[i][1]);
        command[6 + i] = words[i];
        export_to(session, doc, "library.png");
        assert_int_equal(wait_for_exit(start_opalray(command)), 0);
        assert_true(are_equal_files("library.png", "program.png"));
    }
    const opr_picture *drawn = NULL;
    assert_ok(opr_session_draw(session, doc, &drawn, &err));
    assert_ok(opr_png_write("drawn.png", drawn->width, drawn->height, drawn->pixels, &err));
    assert_true(are_equal_files("drawn.png", "program.png"));
    assert_int_equal(opr_session_describe(session)->backend, backend);
    opr_document_destroy(&doc);
}

// A slab 2 mm thick is seen from above, and on the left a black plate halves the path through it.
static void data_from_memory_are_drawn_and_updated(void **state)
{
    uint8_t voxels[2] = {1, 1};
    opr_volume *slab = NULL;
    assert_ok(opr_volume_create(opr_volume_params(.size = {1, 1, 2}, .type = OPR_U8,
                                                  .spacing_mm = {8, 8, 1}, .voxels = voxels),
                                &slab, &err));
    opr_document *doc = small_document(NULL, NULL);
    assert_ok(opr_document_add_volume(doc, slab, "slab", &err));
    const float corners[] = {0, -4, 0.5F, 0, 4, 0.5F, -9, 0, 0.5F}, black[9] = {0};
    assert_ok(opr_document_add_mesh(
        doc,
        opr_mesh_arrays(.vertex_count = 3, .triangle_count = 1, .positions = corners,
                        .indices = (uint32_t[]){0, 1, 2}, .colors = black),
        NULL, &err));
    static const char *const view[][2] = {{"eye", "0,0,9"},
                                          {"target", "0,0,0"},
                                          {"up", "0,1,0"},
                                          {"ortho", "2"},
                                          {"background", "0,0,0"},
                                          {"color", "1,1,1"},
                                          {"opacity-point", "0,0,0"},
                                          {"opacity-point", "0,1,0.5"},
                                          {"opacity-unit", "1"},
                                          {"lighting", "off"}};
    for (size_t i = 0; i < COUNT(view); i++)
        set_option(doc, view[i][0], view[i][1]);
    set_option(doc, "channel-color", "0,1,1,1");
    const opr_picture *drawn = NULL;
    assert_ok(opr_session_draw(session, doc, &drawn, &err));
    assert_near(drawn->pixels[4 * (24 * 64 + 16)], 255 * 0.5, 1.5);
    assert_near(drawn->pixels[4 * (24 * 64 + 48)], 255 * 0.75, 1.5);

    assert_ok(opr_volume_update(slab, (uint8_t[]){0, 0}, &err));
    assert_ok(opr_session_draw(session, doc, &drawn, &err));
    assert_int_equal(drawn->pixels[4 * (24 * 64 + 48)], 0);
    opr_document_destroy(&doc);
    opr_volume_destroy(&slab);
}

typedef struct watcher {
    int done, count, stop_at;
} watcher;

static void watch(void *user, int done, int count)
{
    *(watcher *)user = (watcher){done, count, ((watcher *)user)->stop_at};
}

static bool has_had_enough(void *user)
{
    return ((watcher *)user)->done >= ((watcher *)user)->stop_at;
}

static void a_movie_is_written_whole_or_not_at_all(void **state)
{
    opr_document *doc = small_document("series.nrrd", NULL);
    assert_fails(opr_session_export(session, doc, "m.mp4", NULL, &err), OPR_ERR_ARGUMENT, "`play`");
    set_option(doc, "play", "on");
    set_option(doc, "fit-frame", "2");
    watcher seen = {.stop_at = 2};
    opr_export_params *params =
        opr_export_params(.progress = watch, .cancel = has_had_enough, .user = &seen);
    assert_fails(opr_session_export(session, doc, "m.png", params, &err), OPR_ERR_CANCELLED,
                 "nothing was written");
    assert_int_equal(seen.count, 3);
    assert_int_equal(count_files("m-*") + count_files(".opalray*"), 0);

    params->first_frame = 1;
    assert_ok(opr_session_export(session, doc, "m.png", params, &err));
    assert_int_equal(count_files("m-*"), 2);
    assert_string_equal(get_option(doc, "frame"), "");
    set_option(doc, "frame", "2");
    assert_ok(
        opr_session_export(session, doc, "still.png", opr_export_params(.still = true), &err));
    assert_true(are_equal_files("still.png", "m-0002.png"));
    assert_false(are_equal_files("still.png", "m-0001.png"));
    opr_document_destroy(&doc);
}

static void an_export_spares_inputs_and_files_of_other_kinds(void **state)
{
    opr_document *doc = small_document("ball.nrrd", NULL);
    assert_int_equal(link("ball.nrrd", "linked.png"), 0);
    assert_fails(opr_session_export(session, doc, "linked.png", NULL, &err), OPR_ERR_IO,
                 "one of the inputs");
    scratch_text("notes.png", "a thesis");
    assert_fails(opr_session_export(session, doc, "notes.png", NULL, &err), OPR_ERR_IO,
                 "is not a PNG");
    assert_string_equal(file_text("notes.png"), "a thesis");
    assert_int_equal(opr_session_export(session, doc, "a.jpg", NULL, NULL), OPR_ERR_ARGUMENT);
    opr_document_destroy(&doc);

    const opr_picture *drawn = NULL;
    doc = small_document(NULL, NULL);
    assert_fails(opr_session_draw(session, doc, &drawn, &err), OPR_ERR_ARGUMENT, "empty");
    assert_ok(opr_document_add_volume_file(doc, "absent.nrrd", &err));
    assert_int_equal(opr_session_draw(session, doc, &drawn, NULL), OPR_ERR_IO);
    assert_null(drawn);
    opr_document_destroy(&doc);
}

static void *export_on_thread(void *doc)
{
    return opr_session_export(session, doc, "thread.png", NULL, NULL) == OPR_OK ? doc : NULL;
}

static void sessions_share_a_process_with_each_other_and_a_host(void **state)
{
    opr_document *doc = small_document("ball.nrrd", "wall.obj");
    headless_context own;
    assert_ok(headless_open(&own, (headless_request){8, 8, 0}, &err));
    opr_session *second = new_session();
    export_to(second, doc, "second.png");
    opr_session_destroy(&second);
    export_to(session, doc, "first.png");
    assert_ptr_equal(eglGetCurrentContext(), own.context);
    headless_close(&own);

    pthread_t thread;
    void *result = NULL;
    require(pthread_create(&thread, NULL, export_on_thread, doc) == 0);
    pthread_join(thread, &result);
    assert_non_null(result);
    assert_true(are_equal_files("first.png", "second.png") &&
                are_equal_files("first.png", "thread.png"));
    opr_document_destroy(&doc);
}

static void the_library_prints_nothing_and_catches_no_signal(void **state)
{
    fflush(NULL);
    const int file = open("printed.txt", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    const int out = dup(STDOUT_FILENO), errors = dup(STDERR_FILENO);
    require(file >= 0 && out >= 0 && errors >= 0);
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGCHLD};
    struct sigaction before[COUNT(signals)], after;
    for (size_t i = 0; i < COUNT(signals); i++)
        sigaction(signals[i], NULL, &before[i]);
    opr_document *doc = small_document("ball.nrrd", "plate.obj"); // which gets a note
    set_option(doc, "turntable", "2");
    opr_session *quiet = NULL;

    dup2(file, STDOUT_FILENO);
    dup2(file, STDERR_FILENO);
    const bool failed = opr_session_create(opr_session_params(.backend = backend), &quiet, &err) ||
                        opr_session_export(quiet, doc, "quiet.png", NULL, &err) ||
                        opr_document_save(doc, "quiet.json", &err);
    opr_session_destroy(&quiet);
    fflush(NULL);
    dup2(out, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    close(file), close(out), close(errors);

    assert_false(failed);
    assert_string_equal(file_text("printed.txt"), "");
    for (size_t i = 0; i < COUNT(signals); i++) {
        sigaction(signals[i], NULL, &after);
        assert_true(after.sa_handler == before[i].sa_handler);
    }
    opr_document_destroy(&doc);
}

// The document lists them itself, so as not to need OpenGL.
static void the_documents_depth_modes_are_the_librarys(void **state)
{
    int mode = 0;
    for (; opr_depth_mode_name(mode); mode++)
        assert_string_equal(option_choice_name("depth-mode", mode), opr_depth_mode_name(mode));
    assert_null(option_choice_name("depth-mode", mode));
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_edit_gives_the_pixels_of_the_program),
        cmocka_unit_test(data_from_memory_are_drawn_and_updated),
        cmocka_unit_test(a_movie_is_written_whole_or_not_at_all),
        cmocka_unit_test(an_export_spares_inputs_and_files_of_other_kinds),
        cmocka_unit_test(sessions_share_a_process_with_each_other_and_a_host),
        cmocka_unit_test(the_library_prints_nothing_and_catches_no_signal),
        cmocka_unit_test(the_documents_depth_modes_are_the_librarys),
    };
    return cmocka_run_group_tests(tests, prepare, finish);
}
