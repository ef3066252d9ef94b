// A scene reopens the DICOM series that it was saved with, or none.
#include "io/dicom/writer.h"
#include "support/program.h"

#include <opalray/document.h>

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SMALL "--size", "32x24", "--mode", "mip"

static void write_series(const char *folder, const char *prefix, int count, slice s)
{
    mkdir(folder, 0700);
    for (s.z = 0; s.z < count; s.z++) {
        char name[32];
        snprintf(name, sizeof name, "%s%d", prefix, s.z);
        write_slice(folder, name, s);
    }
}

static void assert_same_picture(const char *scene)
{
    assert_runs("render", scene, "-o", "again.png");
    assert_int_equal(png_difference("again.png", "first.png"), 0);
}

static void a_larger_series_in_the_folder_changes_nothing(void **state)
{
    write_series("disc", "a", 3, (slice){.series = 3, .patient = "Doe^Jane"});
    assert_runs("render", "disc", SMALL, "--series", "3", "--save-scene", "plan.json", "-o",
                "first.png");
    // This checksum is in users' scenes.
    assert_contains(file_text("plan.json"), "\"series\": \"2.25.3#3-50c1d22d\"");
    assert_null(strstr(file_text("plan.json"), "Doe"));

    write_series("disc", "b", 6, (slice){.series = 4, .position = {1, 0, 0}});
    assert_same_picture("plan.json");
    // An anonymiser has given another patient the same UID.
    write_series("disc", "c", 7, (slice){.series = 3, .orientation = "0\\1\\0\\0\\0\\-1"});
    assert_same_picture("plan.json");
    assert_runs("render", "plan.json", "--turntable", "20", "-o", "disc/turn.png");
    assert_same_picture("plan.json");

    assert_int_equal(rename("disc/a0", "disc/renamed"), 0);
    copy_file("disc/a1", "disc/copy");
    assert_same_picture("plan.json");
    assert_runs("render", "plan.json", "--series", "4", "--save-scene", "other.json");
    assert_contains(file_text("other.json"), "\"series\": \"2.25.4#6-");
}

static void a_series_that_has_gone_is_refused_by_name(void **state)
{
    write_series("gone", "IM", 4, (slice){.series = 3});
    assert_runs("render", "gone", SMALL, "--save-scene", "folder.json");
    assert_runs("render", "gone/IM0", SMALL, "--save-scene", "file.json");
    // Discs number their files alike, so a copy overwrites some of them, or all.
    for (int count = 1; count <= 5; count += 2) {
        write_series("gone", "IM", count, (slice){.series = 8});
        assert_stops("the DICOM series 2.25.3 (4 files)", "render", "folder.json", "-o", "no.png");
        assert_stops("the DICOM series 2.25.3 (4 files)", "render", "file.json", "-o", "no.png");
    }
    write_series("gone", "IM", 5, (slice){.series = 3, .position = {0, 7, 0}});
    assert_stops("the DICOM series 2.25.3", "render", "folder.json", "-o", "no.png");
    remove_files("gone/*");
    assert_runs("render", "ball.nrrd", "--size", "8x8", "--turntable", "2", "-o", "gone/s.png");
    assert_stops("the DICOM series 2.25.3", "render", "folder.json", "-o", "no.png");
    assert_int_equal(count_files("no.png"), 0);
}

static void a_series_that_has_grown_opens_with_a_note(void **state)
{
    write_series("grown", "IM", 3, (slice){.series = 3});
    assert_runs("render", "grown", SMALL, "--save-scene", "early.json");
    write_series("grown", "IM", 5, (slice){.series = 3});
    assert_runs("render", "early.json", "-o", "again.png");
    assert_contains(file_text("err.txt"), "grown from 3 files to 5");
}

static void a_segmentation_keeps_its_series_too(void **state)
{
    write_series("scan", "a", 3, (slice){.series = 1});
    write_series("mask", "a", 2, (slice){.series = 2});
    assert_runs("render", "scan", "--labels", "mask", SMALL, "--save-scene", "labels.json", "-o",
                "first.png");
    write_series("mask", "b", 5, (slice){.series = 9, .position = {40, 0, 0}});
    assert_same_picture("labels.json");
    assert_runs("render", "labels.json", "--labels", "scan", "-o", "again.png");
    remove_files("mask/a*");
    assert_stops("the DICOM series 2.25.2", "render", "labels.json", "-o", "again.png");
}

static void the_library_keeps_to_a_series_too(void **state)
{
    opr_document *doc = NULL;
    write_series("shelf", "IM", 4, (slice){.series = 3});
    assert_ok(opr_document_create(NULL, &doc, &err));
    assert_ok(opr_document_add_volume_file(doc, "shelf", &err));
    assert_ok(opr_document_save(doc, "shelf.json", &err));
    opr_document_destroy(&doc);
    assert_contains(file_text("shelf.json"), "\"series\": \"2.25.3#4-");

    write_series("shelf", "IM", 5, (slice){.series = 8});
    assert_ok(opr_document_open("shelf.json", NULL, &doc, &err));
    assert_int_not_equal(opr_document_load(doc, &err), OPR_OK);
    assert_contains(err.message, "the DICOM series 2.25.3 (4 files)");
    opr_document_destroy(&doc);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_larger_series_in_the_folder_changes_nothing),
        cmocka_unit_test(a_series_that_has_gone_is_refused_by_name),
        cmocka_unit_test(a_series_that_has_grown_opens_with_a_note),
        cmocka_unit_test(a_segmentation_keeps_its_series_too),
        cmocka_unit_test(the_library_keeps_to_a_series_too),
    };
    return cmocka_run_group_tests(tests, prepare_files, NULL);
}
