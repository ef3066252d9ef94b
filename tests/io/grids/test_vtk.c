#include "io/sample.h"

#define START(form) "# vtk DataFile Version 3.0\n\n" form "\nDATASET "
#define PAIR(form) START(form) "STRUCTURED_POINTS\nDIMENSIONS 2 1 1\nPOINT_DATA 2\n"

static void random_volumes_survive_and_cuts_do_not(void **state)
{
    static const char *const types[] = {
        "",    "unsigned_char", "short",        "unsigned_short", "float", "char",
        "int", "unsigned_int",  "vtktypeint64", "unsigned_long",  "double"};
    uint64_t seed = 4;
    for (int i = 0; i < 72; i++) {
        sample volume = random_sample(&seed);
        int *shape = volume.shape;
        const int tuples = sample_count(&volume), cells = pick(&seed, 2);
        const char *end = pick(&seed, 2) ? "\r\n" : "\n", *type = types[volume.type];
        shape[3] = i % 3 == 2 ? 3 : 1 + pick(&seed, 4);
        blob file = {0};
        add_text(&file, "%s# vtk DataFile Version 2.0%stitle%s%s%sdataset structured_points%s",
                 pick(&seed, 2) ? "\xEF\xBB\xBF" : "", end, end, i % 2 ? "ASCII" : "BINARY", end,
                 end);
        add_text(&file, "DIMENSIONS %d %d %d%s%s_DATA %d%s", shape[0] + cells, shape[1] + cells,
                 shape[2] + cells, end, cells ? "CELL" : "POINT", tuples, end);
        if (i % 3 == 0)
            add_text(&file, "SCALARS a %s %d%sLOOKUP_TABLE default%s", type, shape[3], end, end);
        else if (i % 3 == 1)
            add_text(&file, "FIELD f 1%sa %d %d %s%s", end, shape[3], tuples, type, end);
        else
            add_text(&file, "VECTORS a %s%s", type, end);
        const char *path =
            save(i % 5 ? "A.VTK" : "bare", add_sample(&file, &volume, "cxyz", i % 2 ? TEXT : BIG));
        assert_sample(path, &volume);
        assert_cuts_refused(path, i % 2 ? 12 : 0, &seed);
    }
}

static void arrays_are_chosen_by_name_past_all_else(void **state)
{
    static const char text[] = PAIR(
        "BINARY") "FIELD f 4\nwords 1 2 string\n\xC1x\x80\x02yz\nNULL_ARRAY\nbits 1 2 bit\n\x80\n"
                  "my%20pairs 2 2 char\nabcd\nMETADATA\nCOMPONENT_NAMES\n\nsecond\nINFORMATION 1\n"
                  "NAME A LOCATION B\nDATA 1\n\nCOLOR_SCALARS grey 1\n \n\nLOOKUP_TABLE t 1\nrgba\n"
                  "CELL_DATA 1\nSCALARS cell char\nLOOKUP_TABLE default\nq\n";
    const char *path = scratch_text("a.vtk", text);
    assert_voxels(path, NULL, " \n", 2);
    assert_voxels(path, "my pairs", "ac", 2);
    assert_voxels(path, "cell", "q", 1);
    opr_volume *volume = open_volume(path);
    assert_contains(heard.last, "\"my pairs\", \"cell\"");
    opr_volume_destroy(&volume);
    assert_fails(opr_volume_open(path, opr_open_params(.array = "x"), &volume, &err),
                 OPR_ERR_ARGUMENT, "\"grey\"");
    assert_fails(opr_volume_open(path, opr_open_params(.array = "bits"), &volume, &err),
                 OPR_ERR_UNSUPPORTED, "\"bit\"");
    assert_survives_damage(path, path, OPR_FILE_VOLUME, sizeof text);
    assert_voxels(scratch_text("a.vtk", PAIR("ASCII") "COLOR_SCALARS c 1\n0.2 1"), NULL, "\x33\xFF",
                  2);
}

static void cells_lie_between_points(void **state)
{
    assert_matrix(
        scratch_text(
            "a.vtk",
            START("ASCII") "STRUCTURED_POINTS\nEXTENT 2 3 0 1 0 0\n"
                           "ASPECT_RATIO 2 4 6\nORIGIN 1 1 1\nCELL_DATA 1\nSCALARS a int\n7\n"),
        (double[]){2, 0, 0, 6, 0, 4, 0, 3, 0, 0, 6, 1});
}

static bool refuse(void *user, double fraction)
{
    return false;
}

static void long_text_is_read_in_blocks_and_can_be_cancelled(void **state)
{
    enum { TOTAL = 50 * 40 * 30 };
    static uint16_t values[TOTAL];
    const char *path = scratch_path("long.vtk");
    FILE *file = fopen(path, "w");
    require(file);
    fputs(START("ASCII") "STRUCTURED_POINTS DIMENSIONS 50 40 30 POINT_DATA 60000 SCALARS a "
                         "unsigned_short\n",
          file);
    for (int i = 0; i < TOTAL; i++)
        fprintf(file, "%d ", values[i] = i);
    fclose(file);
    assert_voxels(path, NULL, values, sizeof values);
    opr_volume *volume = NULL;
    assert_fails(opr_volume_open(path, opr_open_params(.progress = {refuse, NULL}), &volume, &err),
                 OPR_ERR_CANCELLED, "cancelled");
}

static void bad_files_name_their_fault(void **state)
{
    assert_bad_volume(scratch_text("a.vtk", START("ASCII") "POLYDATA\n"), "load it as a mesh");
    assert_unsupported(scratch_text("a.vtk", START("ASCII") "STRUCTURED_GRID\n"), "Resample");
    assert_bad_volume(scratch_text("a.vtk", PAIR("ASCII")), "no point or cell data");
    assert_bad_volume(scratch_text("a.vtk", PAIR("ASCII") "CELL_DATA 2\n"), "does not match");
    assert_bad_volume(scratch_text("a.vtk", PAIR("ASCII") "SCALARS a char\n1 300\n"), "\"300\"");
    assert_bad_volume(scratch_text("a.vtk", PAIR("ASCII") "SCALARS a char\n1 2 3\n"), "\"3\"");
    assert_bad_volume(
        scratch_text("a.vtk", START("BINARY") "STRUCTURED_POINTS\nDIMENSIONS 100000 100000 100000\n"
                                              "POINT_DATA 1000000000000000\nVECTORS a double\n"),
        "cut short");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_volumes_survive_and_cuts_do_not),
        cmocka_unit_test(arrays_are_chosen_by_name_past_all_else),
        cmocka_unit_test(cells_lie_between_points),
        cmocka_unit_test(long_text_is_read_in_blocks_and_can_be_cancelled),
        cmocka_unit_test(bad_files_name_their_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
