// Folders of DICOM files: choosing a series, order, time and geometry.
#include "io/dicom/writer.h"

#include <math.h>

#include <unistd.h>

static void slices_go_by_position(void **state)
{
    for (syntax s = 0; s < SYNTAXES; s++) {
        const char *folder = new_folder();
        const char *file = write_ramp(folder, "IM", (slice){s, .bare = s == IMPLICIT});
        assert_ramp(open_volume(scratch_path(folder)), 1, 1);
        assert_ramp(open_volume(file), 1, 1);
        assert_int_equal(heard.count, 0);
        assert_matrix(file, (double[]){0.5, 0, 0, 0, 0, 0.25, 0, 0, 0, 0, 2, 0});
    }
}

static void tilt_is_shear(void **state)
{
    const slice s = {.orientation = "1\\0\\0\\0\\0.8\\-0,6", .position = {1, 2, 3}};
    assert_matrix(write_ramp(new_folder(), "", s),
                  (double[]){0.5, 0, 0, 1, 0, 0.2, 0, 2, 0, -0.15, 2, 3});
}

static void repeated_positions_are_time_points(void **state)
{
    const char *folder = new_folder(), *last = NULL;
    for (int time = 0; time < 3; time++)
        last = write_ramp(folder, "", (slice){.time = time, .samples = 3});
    write_ramp(folder, "copy", (slice){.time = 1, .samples = 3});
    assert_ramp(open_volume(last), 3, 3);
    assert_contains(heard.last, "copies");
    require(unlink(last) == 0);
    assert_bad_volume(scratch_path(folder), "incomplete");
}

static void overlap_keeps_the_first(void **state)
{
    const char *folder = new_folder();
    write_ramp(folder, "", (slice){0});
    assert_ramp(open_volume(WRITE(folder, "again", .z = 1, .time = 1, .number = 9)), 1, 1);
    assert_contains(heard.last, "first of each");
}

static void a_partial_acquisition_is_not_mixed_in(void **state)
{
    const char *folder = new_folder();
    for (int z = 1; z < NZ; z++)
        WRITE(folder, z > 1 ? "a" : "b", .acquisition = 1, .time = 1, .z = z);
    opr_volume *volume = open_volume(write_ramp(folder, "", (slice){.acquisition = 2}));
    assert_contains(heard.last, "left empty: 1");
    for (int frame = 0; frame < 2; frame++) {
        float column[NZ];
        assert_ok(opr_volume_read(volume, &(opr_region){.size = {1, 1, NZ}, .frame = frame}, column,
                                  &err));
        assert_true(frame ? column[0] == (float)ramp(0, 0, 0, 0, 0) : isnan(column[0]));
        assert_near(column[1], ramp(0, 0, 1, 0, 1 - frame), 0);
    }
    opr_volume_destroy(&volume);
}

static void passes_at_shifted_positions_are_not_mixed(void **state)
{
    const char *folder = new_folder();
    write_ramp(folder, "", (slice){.acquisition = 1});
    const char *path =
        write_ramp(folder, "b", (slice){.acquisition = 2, .time = 1, .position[2] = 0.3});
    assert_ramp(open_volume(path), 1, 1);
    assert_contains(heard.last, "fullest");

    // Half a step apart, they are the two halves of one scan.
    write_ramp(folder, "b", (slice){.acquisition = 2, .time = 1, .position[2] = 1});
    assert_matrix(path, (double[]){0.5, 0, 0, 0, 0, 0.25, 0, 0, 0, 0, 1, 0});
}

static void tags_stored_as_unknown_keep_their_meaning(void **state)
{
    const char *path = write_ramp(new_folder(), "", (slice){.slope = 2, .unknown_types = true});
    assert_matrix(path, (double[]){0.5, 0, 0, 0, 0, 0.25, 0, 0, 0, 0, 2, 0});
    opr_volume *volume = open_volume(path);
    assert_near(opr_volume_header(volume)->slope, 2, 0);
    assert_near(opr_volume_header(volume)->intercept, -10, 0);
    assert_ramp(volume, 1, 1);
}

static void frames_are_slices_or_time_points(void **state)
{
    const char *path = WRITE(new_folder(), "A.DCM", .enhanced = true, .frames = NZ, .z = NZ - 1);
    assert_ramp(open_volume(path), 1, 1);
    assert_matrix(path, (double[]){0.5, 0, 0, 0, 0, 0.25, 0, 0, 0, 0, 2, 0});
    assert_ramp(open_volume(WRITE(new_folder(), "a", .frames = NZ, .unplaced = true)), 1, 1);
    opr_volume *volume = open_volume(WRITE(new_folder(), "a", .frames = 4, .cine = true));
    assert_int_equal(opr_volume_header(volume)->frames, 4);
    opr_volume_destroy(&volume);
}

static int64_t slices_in(const char *path, const char *series)
{
    opr_volume *volume = NULL;
    assert_ok(opr_volume_open(path, opr_open_params(.series = series), &volume, &err));
    const int64_t count = opr_volume_header(volume)->size[2];
    opr_volume_destroy(&volume);
    return count;
}

static void the_largest_series_opens_unless_another_is_chosen(void **state)
{
    const char *folder = make_folder("disc");
    make_folder("disc/A");
    make_folder("disc/A/B");
    write_ramp("disc/A/B", "", (slice){.series = 5});
    WRITE("disc/A/B", "localiser", .series = 5, .orientation = "0\\1\\0\\0\\0\\-1");
    WRITE("disc", "x", .series = 2);
    const char *other = WRITE("disc", "y", .series = 2, .z = 1);
    scratch_text("disc/README.TXT", "stray");
    scratch_text("disc/preview.png", "stray");
    assert_ramp(open_volume(folder), 1, 1);
    assert_contains(heard.last, "opened series 5 (3 images)");
    assert_contains(heard.last, "2 (2 images)");
    assert_ramp(open_volume(WRITE("disc", "DICOMDIR", .no_pixels = true)), 1, 1);
    assert_int_equal(slices_in(folder, "2"), 2);
    assert_int_equal(slices_in(folder, "2.25.2"), 2);
    assert_int_equal(slices_in(other, NULL), 2);
    opr_volume *volume = NULL;
    assert_fails(opr_volume_open(folder, opr_open_params(.series = "9"), &volume, &err),
                 OPR_ERR_FORMAT, "choose from");
}

static void files_without_positions_join_only_as_a_folder(void **state)
{
    const char *folder = new_folder();
    assert_int_equal(slices_in(write_ramp(folder, "", (slice){.unplaced = true}), NULL), 1);
    assert_int_equal(slices_in(scratch_path(folder), NULL), NZ);
}

static void differing_scales_are_applied(void **state)
{
    const char *folder = new_folder();
    opr_volume *volume = open_volume(write_ramp(folder, "", (slice){.slope = 2}));
    assert_near(opr_volume_header(volume)->slope, 2, 0);
    assert_near(opr_volume_header(volume)->intercept, -10, 0);
    opr_volume_destroy(&volume);
    volume = open_volume(WRITE(folder, "top", .z = NZ, .slope = 0.5));
    float column[NZ + 1];
    assert_int_equal(opr_volume_header(volume)->type, OPR_F32);
    assert_ok(opr_volume_read(volume, &(opr_region){.origin = {1, 2}, .size = {1, 1, NZ + 1}},
                              column, &err));
    for (int z = 0; z <= NZ; z++)
        assert_near(column[z], ramp(1, 2, z, 0, 0) * (z < NZ ? 2 : 0.5) - 10, 0);
    opr_volume_destroy(&volume);
}

static void uneven_slices_are_resampled(void **state)
{
    const char *folder = new_folder();
    for (int z = 0; z < 8; z += z < 2 ? 1 : 2)
        WRITE(folder, &"abcdefg"[z], .z = z);
    opr_volume *volume = open_volume(WRITE(folder, "far", .z = 8));
    assert_contains(heard.last, "6 slices were resampled to 9, 2 mm apart");
    int16_t column[7];
    assert_ok(
        opr_volume_read(volume, &(opr_region){.origin = {3, 1}, .size = {1, 1, 7}}, column, &err));
    for (int z = 0; z < 7; z++)
        assert_int_equal(column[z], ramp(3, 1, z, 0, 0));
    opr_volume_destroy(&volume);
    assert_refused(WRITE(folder, "aside", .z = 5, .position = {30}), OPR_FILE_VOLUME,
                   OPR_ERR_UNSUPPORTED, "shifted");
}

static void a_cut_slice_fails_its_own_series_only(void **state)
{
    const char *folder = new_folder();
    WRITE(folder, "other", .series = 2, .no_pixels = true);
    const char *last = write_ramp(folder, "slice.dcm.", (slice){0});
    assert_ramp(open_volume(last), 1, 1);
    assert_survives_damage(scratch_path(folder), WRITE(folder, "top.dcm", .z = NZ), OPR_FILE_VOLUME,
                           0);
}

static bool go_on(void *user, double fraction)
{
    return *(bool *)user;
}

static void loading_can_be_cancelled(void **state)
{
    const char *path = write_ramp(new_folder(), "", (slice){0});
    bool wanted = false;
    const opr_open_params *params = opr_open_params(.progress = {go_on, &wanted});
    opr_volume *volume = NULL;
    assert_fails(opr_volume_open(path, params, &volume, &err), OPR_ERR_CANCELLED, "cancelled");
    wanted = true;
    assert_ok(opr_volume_open(path, params, &volume, &err));
    wanted = false;
    assert_fails(opr_volume_load(volume, 0, 0, &err), OPR_ERR_CANCELLED, "cancelled");
    opr_volume_destroy(&volume);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slices_go_by_position),
        cmocka_unit_test(tilt_is_shear),
        cmocka_unit_test(repeated_positions_are_time_points),
        cmocka_unit_test(overlap_keeps_the_first),
        cmocka_unit_test(a_partial_acquisition_is_not_mixed_in),
        cmocka_unit_test(passes_at_shifted_positions_are_not_mixed),
        cmocka_unit_test(tags_stored_as_unknown_keep_their_meaning),
        cmocka_unit_test(frames_are_slices_or_time_points),
        cmocka_unit_test(the_largest_series_opens_unless_another_is_chosen),
        cmocka_unit_test(files_without_positions_join_only_as_a_folder),
        cmocka_unit_test(differing_scales_are_applied),
        cmocka_unit_test(uneven_slices_are_resampled),
        cmocka_unit_test(a_cut_slice_fails_its_own_series_only),
        cmocka_unit_test(loading_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
