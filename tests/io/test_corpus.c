// Real files from other programs, against what independent readers found in them. The folder
// named by OPALRAY_CORPUS holds them and an expected.json.
#include <opalray/io.h>

#include "support/check.h"

#include <jansson.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct entry {
    char path[2048];
    const json_t *expected;
} entry;

// The other readers count padding as data.
static const opr_open_params keeps_padding = {sizeof keeps_padding, .sets_missing = true};

static double number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static double item(const json_t *array, size_t index)
{
    return json_number_value(json_array_get(array, index));
}

static void assert_close(double actual, double expected, double scale)
{
    assert_near(actual, expected, 1e-5 * (fabs(expected) + scale));
}

static void check_geometry(const opr_volume *volume, const json_t *expected)
{
    const opr_volume_params *header = opr_volume_header(volume);
    const json_t *matrix = json_object_get(expected, "index_to_lps");
    const json_t *spacing = json_object_get(expected, "spacing");
    for (int column = 0; column < 4; column++) {
        if (column == 2 && header->size[2] == 1 &&
            opr_volume_describe(volume)->assumed & OPR_ASSUMED_SLICE_SPACING)
            continue; // each reader has its own guess
        const double step = column < 3 && json_is_array(spacing) ? item(spacing, column) : 1;
        if (column < 3)
            assert_close(header->spacing_mm[column], step, 0);
        for (int row = 0; row < 4; row++) {
            const double plain = row == column ? step : 0;
            assert_close(header->index_to_lps[4 * column + row],
                         json_is_array(matrix) ? item(json_array_get(matrix, row), column) : plain,
                         step);
        }
    }
}

// Unevenly spaced slices are resampled, so only what does not depend on the new grid must match.
static void check_resampled(const char *path, const json_t *expected)
{
    opr_volume *volume = NULL;
    opr_statistics found = {.struct_size = sizeof found};
    assert_ok(opr_volume_open(path, &keeps_padding, &volume, &err));
    assert_ok(opr_volume_statistics(volume, 0, 0, &found, &err));
    assert_close(found.min, number(expected, "min"), 0);
    assert_near(found.mean, number(expected, "mean"), 0.01 * fabs(found.mean));
    const double half_slice = item(json_object_get(expected, "spacing"), 2) / 2;
    for (int axis = 0; axis < 3; axis++)
        assert_near(found.centroid_lps[axis], item(json_object_get(expected, "centroid_lps"), axis),
                    half_slice);
    opr_volume_destroy(&volume);
}

static void check_volume(const char *path, const json_t *expected)
{
    opr_volume *volume = NULL;
    assert_ok(opr_volume_open(path, &keeps_padding, &volume, &err));
    const opr_volume_params *header = opr_volume_header(volume);
    assert_int_equal(header->channels, number(expected, "channels"));
    assert_int_equal(header->frames, number(expected, "frames"));
    assert_string_equal(opr_type_name(header->type),
                        json_string_value(json_object_get(expected, "type")));
    check_geometry(volume, expected);

    opr_statistics found = {.struct_size = sizeof found};
    assert_ok(opr_volume_statistics(volume, 0, 0, &found, &err));
    assert_close(found.min, number(expected, "min"), 0);
    assert_close(found.max, number(expected, "max"), 0);
    assert_close(found.mean, number(expected, "mean"), 0);
    for (int axis = 0; axis < 3; axis++) {
        assert_int_equal(header->size[axis], item(json_object_get(expected, "size"), axis));
        assert_close(found.centroid_lps[axis],
                     item(json_object_get(expected, "centroid_lps"), axis),
                     header->spacing_mm[axis]);
    }
    assert_ok(opr_volume_load(volume, header->channels - 1, header->frames - 1, &err));
    opr_volume_destroy(&volume);
}

static void check_mesh(const char *path, const json_t *expected)
{
    // The bounds are in the file's own coordinates, whatever its tag says.
    opr_mesh *mesh = NULL;
    assert_ok(
        opr_mesh_load(path, opr_mesh_params(.space = OPR_SPACE_LPS, .unit_mm = 1), &mesh, &err));
    assert_int_equal(mesh->triangle_count, number(expected, "triangles"));
    const json_t *bounds = json_object_get(expected, "bounds");
    for (int axis = 0; axis < 3; axis++) {
        assert_close(mesh->low_mm[axis], item(json_array_get(bounds, 0), axis), 0.1);
        assert_close(mesh->high_mm[axis], item(json_array_get(bounds, 1), axis), 0.1);
    }
    opr_mesh_destroy(&mesh);
}

static void check_entry(void **state)
{
    const entry *self = *state;
    const opr_format *format = NULL;
    if (opr_file_identify(self->path, &format, NULL) == OPR_OK && format->missing) {
        print_message("skipped: this build lacks %s\n", format->name);
        skip();
    }
    const bool mesh = json_object_get(self->expected, "triangles") != NULL;
    const bool uneven = json_object_get(self->expected, "slice_positions_lps") != NULL;
    (mesh ? check_mesh : uneven ? check_resampled : check_volume)(self->path, self->expected);
}

// An argument names a locale to run in.
int main(int argc, char **argv)
{
    if (argc > 1 && !setlocale(LC_ALL, argv[1])) {
        printf("Skipped: the locale %s is absent.\n", argv[1]);
        return EXIT_SKIPPED;
    }
    const char *folder = getenv("OPALRAY_CORPUS");
    if (!folder || !*folder) {
        puts("Skipped: set OPALRAY_CORPUS to a folder of sample files with an expected.json.");
        return EXIT_SKIPPED;
    }
    char path[2048];
    json_error_t error;
    snprintf(path, sizeof path, "%s/expected.json", folder);
    json_t *all = json_load_file(path, 0, &error);
    const size_t count = json_array_size(all);
    if (!count) {
        printf("%s lists no files. %s\n", path, error.text);
        return EXIT_FAILURE;
    }
    entry *entries = calloc(count, sizeof *entries);
    struct CMUnitTest *tests = calloc(count, sizeof *tests);
    require(entries && tests);
    for (size_t i = 0; i < count; i++) {
        entries[i].expected = json_array_get(all, i);
        const char *name = json_string_value(json_object_get(entries[i].expected, "path"));
        snprintf(entries[i].path, sizeof entries[i].path, "%s/%s", folder, name);
        tests[i] = (struct CMUnitTest){name, check_entry, .initial_state = &entries[i]};
    }
    const int failures = _cmocka_run_group_tests("corpus", tests, count, NULL, NULL);
    free(tests);
    free(entries);
    json_decref(all);
    return failures != 0;
}
