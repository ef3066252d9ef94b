// The window and a folder that holds several DICOM series.
#include "io/dicom/writer.h"
#include "jobs.h"

#include <sys/stat.h>

static const char *const first = "Doe Jane, no description (3 images)",
                         *const second = "Roe Rick, no description (5 images)";

static void write_series(int number, const char *patient)
{
    for (int z = 0; z < number; z++) {
        char name[32];
        snprintf(name, sizeof name, "IM%d%d", number, z);
        write_slice("disc", name, (slice){.series = number, .patient = patient, .z = z});
    }
}

static void the_dialog_and_the_panel_offer_each_series(void **state)
{
    mkdir("disc", 0700);
    write_series(3, "Doe^Jane");
    write_series(5, "Roe^Rick");
    scratch_text("disc/readme.doc", "Not a scan.\n");
    copy_file("ball.nrrd", "disc/ball.nrrd");
    open_window(WORDS("slab.nrrd", WINDOW));
    click_on("Open");
    click_on("disc/");
    assert_true(is_shown("ball.nrrd") && is_shown(second));
    assert_false(is_shown("readme.doc") || is_shown("IM30"));
    click_on(first);
    click_on("Open it");
    await_title("disc");
    click_on("Save");
    type_text("../scene.json");
    await_message("scene.json");
    assert_contains(file_text("scene.json"), "\"series\": \"2.25.3#3-");

    click_on("Data");
    choose("Series", second);
    saved_scene("scene.json");
    assert_contains(file_text("scene.json"), "\"series\": \"2.25.5#5-");
    click_on("Undo");
    saved_scene("scene.json");
    assert_contains(file_text("scene.json"), "\"series\": \"2.25.3#3-");
    close_window();
}

int main(int argc, char **argv)
{
    choose_desktop(argc, argv);
    const struct CMUnitTest tests[] = {window_test(the_dialog_and_the_panel_offer_each_series)};
    return cmocka_run_group_tests(tests, prepare_hands, NULL);
}
