// What holds for all formats: recognition, refusal, locales and threads.
#include "io/common/text.h"

#include "fixture.h"

#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#define NRRD "NRRD0004\ntype: short\nendian: little\ndimension: 3\nsizes: 5 4 3\nencoding: raw\n"
#define MHA "NDims = 3\nDimSize = 5 4 3\nElementType = MET_SHORT\n"
#define OBJ "v 0.5 0 0\nv 1.5000000000000000000 0 0\nv 1 1 0\nf 1 2 3\n"
#define VP "1\n0\n0.5\n0.1\n0.2\n10\n2 0 0.5\n\n\n"

static void assert_format(const char *path, const char *name)
{
    const opr_format *format = NULL;
    assert_ok(opr_file_identify(path, &format, &err));
    assert_string_equal(format->name, name);
}

static void content_counts_before_the_name(void **state)
{
    (void)state;
    assert_format(save_ramp("a.mha", NRRD "\n", PLAIN), "NRRD");
    assert_format(scratch_text("a.raw", MHA), "MetaImage");
    assert_format(scratch_text("a.txt", OBJ), "OBJ");
    assert_format(scratch_text("a.ply", VP), "Slicer volume property");
    for (size_t i = 0; opr_format_at(i); i++) {
        const opr_format *format = opr_format_at(i);
        if (!*format->extensions) // it is a folder
            continue;
        blob name = {0};
        add_text(&name, "junk%.*s", (int)strcspn(format->extensions, " "), format->extensions);
        const char *path = scratch_text(name.bytes, "This is not what its name says.\n");
        // PNG is both a slice and a colour map, and is identified as the first.
        assert_format(path, strcmp(name.bytes, "junk.png") ? format->name : "PNG slices");
        assert_refused(path, format->kind, format->missing ? OPR_ERR_UNSUPPORTED : OPR_ERR_FORMAT,
                       "");
    }
}

static void what_is_no_data_is_refused(void **state)
{
    (void)state;
    require(mkfifo(scratch_path("pipe.nrrd"), 0600) == 0);
    const char *folder = make_folder("nothing");
    for (opr_file_kind kind = OPR_FILE_VOLUME; kind <= OPR_FILE_TRANSFER; kind++) {
        assert_refused(scratch_path("%s%n.nrrd"), kind, OPR_ERR_IO, "No such file");
        assert_refused(scratch_path("pipe.nrrd"), kind, OPR_ERR_IO, "not a regular file");
        assert_refused(scratch_text("empty.stl", ""), kind, OPR_ERR_FORMAT, "is empty");
        assert_refused(scratch_text("a.doc", "words"), kind, OPR_ERR_FORMAT, "unknown format");
        assert_refused(folder, kind, OPR_ERR_FORMAT, "is a folder");
    }
    assert_bad_volume(scratch_text("a.obj", OBJ), "is a mesh (OBJ), not a volume");
    assert_refused(save_ramp("a.nrrd", NRRD "\n", PLAIN), OPR_FILE_MESH, OPR_ERR_FORMAT,
                   "is a volume (NRRD), not a mesh");
}

static void archives_and_pointers_are_named(void **state)
{
    (void)state;
    assert_refused(scratch_text("a.nrrd", "PK\x03\x04"), OPR_FILE_VOLUME, OPR_ERR_UNSUPPORTED,
                   "ZIP archive");
    assert_refused(scratch_text("a.nrrd", "version https://git-lfs"), OPR_FILE_VOLUME,
                   OPR_ERR_UNSUPPORTED, "git lfs pull");
}

static void bad_arguments_are_told_from_bad_files(void **state)
{
    (void)state;
    const char *path = save_ramp("a.nrrd", NRRD "\n", PLAIN);
    opr_volume *volume = NULL;
    opr_mesh *mesh = NULL;
    assert_fails(opr_volume_open(NULL, NULL, &volume, &err), OPR_ERR_ARGUMENT, "NULL");
    assert_fails(opr_volume_open(path, NULL, NULL, &err), OPR_ERR_ARGUMENT, "NULL");
    assert_fails(opr_volume_open(path, opr_open_params(.spacing_mm = {NAN}), &volume, &err),
                 OPR_ERR_ARGUMENT, "spacing");
    assert_fails(opr_mesh_load(path, opr_mesh_params(.space = 3), &mesh, &err), OPR_ERR_ARGUMENT,
                 "space");
    assert_int_equal(opr_volume_open(scratch_text("a.nrrd", NRRD "\n"), NULL, &volume, NULL),
                     OPR_ERR_FORMAT);
    assert_null(volume);
}

static void a_given_spacing_keeps_origin_and_directions(void **state)
{
    (void)state;
    const char *path = save_ramp(
        "a.nrrd",
        NRRD "space: LPS\nspace directions: (0,-2,0) (3,0,0) (0,0,4)\nspace origin: (5,6,7)\n\n",
        PLAIN);
    opr_volume *volume = NULL;
    assert_ok(opr_volume_open(path, opr_open_params(.spacing_mm = {0.5, 0, 8}), &volume, &err));
    const double expected[] = {0, -0.5, 0, 0, 3, 0, 0, 0, 0, 0, 8, 0, 5, 6, 7, 1};
    for (int i = 0; i < 16; i++)
        assert_near(opr_volume_header(volume)->index_to_lps[i], expected[i], 0);
    opr_volume_destroy(&volume);
}

static void a_volume_outlives_a_change_of_directory(void **state)
{
    (void)state;
    blob voxels = {0};
    add_ramp(&voxels, "xyz", 1, 1, false);
    for (int z = 0; z < NZ; z++)
        scratch_file((char[]){'0' + z, '\0'}, voxels.bytes + z * RAMP_BYTES / NZ, RAMP_BYTES / NZ);
    scratch_text("near.nhdr", NRRD "data file: %d 0 2 1\n");
    char *before = getcwd(NULL, 0);
    require(before && chdir(scratch_path(".")) == 0);
    opr_volume *volume = open_volume("near.nhdr");
    require(chdir(before) == 0);
    free(before);
    assert_ramp(volume, 1, 1);
}

static void a_file_cut_after_opening_is_named(void **state)
{
    (void)state;
    const char *path = save_ramp("later.nrrd", NRRD "\n", PLAIN);
    opr_volume *volume = open_volume(path);
    require(truncate(path, 100) == 0);
    assert_fails(opr_volume_load(volume, 0, 0, &err), OPR_ERR_FORMAT, "later.nrrd: is cut short");
    opr_volume_destroy(&volume);
}

static void numbers_are_rounded_as_by_strtod(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int i = 0; i < 20000; i++) {
        char text[128];
        const double value = (random_unit(&seed) - 0.5) * pow(10, 60 * random_unit(&seed) - 30);
        snprintf(text, sizeof text, i % 2 ? "%.*e" : "%.*f", i % 19, value);
        double parsed = NAN;
        assert_true(opr_parse_double(opr_text_string(text), &parsed));
        assert_near(parsed, strtod(text, NULL), 0);
    }
    const char *bad[] = {"", "-", ".", "1e", "1.2.3", "1,5", "e5", "1 ", "--1"};
    for (size_t i = 0; i < COUNT(bad); i++)
        assert_false(opr_parse_double(opr_text_string(bad[i]), &(double){0}));
}

static void a_decimal_comma_locale_changes_nothing(void **state)
{
    (void)state;
    if (!setlocale(LC_ALL, "de_DE.UTF-8")) {
        print_message(
            "The locale de_DE.UTF-8 is absent; make it with localedef and set LOCPATH.\n");
        skip();
    }
    const double halves[] = {0.5, 0, 0, 0, 0, 0.5, 0, 0, 0, 0, 0.5, 0};
    assert_matrix(save_ramp("a.nrrd", NRRD "spacings: 0.5 0.5 0.5\n\n", PLAIN), halves);
    assert_matrix(save_ramp("a.mha",
                            MHA "ElementSpacing = 0.5 0.50000000000000000 5e-1\n"
                                "ElementDataFile = LOCAL\n",
                            PLAIN),
                  halves);
    opr_mesh *mesh = NULL;
    assert_ok(opr_mesh_load(scratch_text("a.obj", OBJ), NULL, &mesh, &err));
    assert_true(mesh->low_mm[0] == 0.5 && mesh->high_mm[0] == 1.5);
    opr_mesh_destroy(&mesh);
    opr_transfer *transfer = NULL;
    assert_ok(opr_transfer_load(scratch_text("a.vp", VP), NULL, 0, &transfer, &err));
    assert_near(opr_transfer_describe(transfer)->material.diffuse, 0.5, 0);
    opr_transfer_destroy(&transfer);
    assert_string_equal(localeconv()->decimal_point, ",");
    setlocale(LC_ALL, "C");
}

typedef struct worker {
    const char *path, *words;
    int matches;
} worker;

static void *open_often(void *user)
{
    worker *self = user;
    for (int i = 0; i < 200; i++) {
        opr_volume *volume = NULL;
        opr_error own;
        self->matches += opr_volume_open(self->path, NULL, &volume, &own) == OPR_ERR_FORMAT &&
                         strstr(own.message, self->words);
    }
    return NULL;
}

static void threads_get_their_own_errors(void **state)
{
    (void)state;
    worker workers[] = {{scratch_text("a.nrrd", "NRRD0004\ntype: apple\n\n"), "apple", 0},
                        {scratch_text("b.nrrd", "NRRD0004\nencoding: pear\n\n"), "pear", 0}};
    pthread_t thread;
    require(pthread_create(&thread, NULL, open_often, &workers[0]) == 0);
    open_often(&workers[1]);
    pthread_join(thread, NULL);
    assert_int_equal(workers[0].matches + workers[1].matches, 400);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(content_counts_before_the_name),
        cmocka_unit_test(what_is_no_data_is_refused),
        cmocka_unit_test(archives_and_pointers_are_named),
        cmocka_unit_test(bad_arguments_are_told_from_bad_files),
        cmocka_unit_test(a_given_spacing_keeps_origin_and_directions),
        cmocka_unit_test(a_volume_outlives_a_change_of_directory),
        cmocka_unit_test(a_file_cut_after_opening_is_named),
        cmocka_unit_test(numbers_are_rounded_as_by_strtod),
        cmocka_unit_test(a_decimal_comma_locale_changes_nothing),
        cmocka_unit_test(threads_get_their_own_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
