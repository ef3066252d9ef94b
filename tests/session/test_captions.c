// What the legend says, and how lengths and times are written.
#include "document/samples.h"

#include "document/world.h"
#include "session/legend_keys.h"

#include <stdio.h>
#include <string.h>

// `fields` and `values` are those of a row of four voxels.
static opr_document *loaded(const char *fields, const char *values)
{
    char text[1024];
    snprintf(text, sizeof text,
             "NRRD0004\ntype: double\ndimension: 3\nsizes: 4 1 1\nencoding: text\n%s\n%s\n", fields,
             values);
    opr_document *doc = document_of(scratch_text("row.nrrd", text), NULL);
    assert_ok(opr_document_load(doc, &err));
    return doc;
}

// The title and the rows of the first key, with a bar before each row. Destroys the document.
static const char *key_of(opr_document *doc)
{
    static legend all;
    static char text[1024];
    memset(&all, 0, sizeof all);
    assert_ok(opr_document_load(doc, &err));
    legend_list_keys(doc, false, &all);
    legend_fit_key(all.keys, 12);
    int used = snprintf(text, sizeof text, "%s", all.keys->title);
    for (int i = 0; i < all.keys->row_count; i++)
        used += snprintf(text + used, sizeof text - used, "|%s", all.keys->rows[i].text);
    opr_document_destroy(&doc);
    return text;
}

static void ticks_differ_however_narrow_the_range(void **state)
{
    opr_document *doc = loaded("sample units: Pa\n", "101325 101325.1 101325.2 101325.4");
    set_option(doc, "range", "101325,101325.4");
    assert_string_equal(key_of(doc), "row.nrrd (Pa)|101325.1|101325.2|101325.3|101325|101325.4");
}

static void labels_are_listed_by_name(void **state)
{
    assert_string_equal(
        key_of(loaded("Segment0_Name:=liver\nSegment0_LabelValue:=7\n", "0 7 7 90000")),
        "row.nrrd|liver|90000");
}

static void isosurfaces_are_listed(void **state)
{
    opr_document *doc = loaded("", "-1 0 0 1");
    set_option(doc, "iso", "0.25");
    assert_string_equal(key_of(doc), "row.nrrd|iso 0.25");
}

static void assert_length(const opr_document *doc, double length, const char *expected)
{
    char text[48];
    describe_length(doc, length, text, sizeof text);
    assert_string_equal(text, expected);
}

static void a_length_has_a_fitting_unit_or_none(void **state)
{
    opr_document *doc = loaded("", "1 2 3 4.5");
    assert_length(doc, 5, "5 voxels");
    opr_document_destroy(&doc);
    doc = loaded("spacings: 0.1 0.1 0.1\n", "1 2 3 4.5");
    assert_length(doc, 0.5, "0.5");
    set_option(doc, "unit", "m");
    assert_ok(opr_document_load(doc, &err));
    assert_length(doc, 2e-7, "2 \u00c5");
    assert_length(doc, 5e-5, "50 nm");
    assert_length(doc, 0.5, "500 \u00b5m");
    assert_length(doc, 2400, "2.4 m");
    assert_length(doc, 5e7, "50 km");
    opr_document_destroy(&doc);
}

static void a_time_has_a_fitting_unit(void **state)
{
    static const char *const cases[][2] = {{NULL, "frame 2 / 2"},
                                           {"30", "t = 60 s"},
                                           {"0.25", "t = 0.50 s"},
                                           {"0.002", "t = 4 ms"},
                                           {"600", "t = 20 min"}};
    opr_document *doc = document_of("series.nrrd", NULL);
    set_option(doc, "frame", "2");
    for (size_t i = 0; i < COUNT(cases); i++) {
        char text[64];
        set_option(doc, "time-step", cases[i][0]);
        assert_ok(opr_document_load(doc, &err));
        describe_time(doc, text, sizeof text);
        assert_string_equal(text, cases[i][1]);
    }
    opr_document_destroy(&doc);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ticks_differ_however_narrow_the_range),
        cmocka_unit_test(labels_are_listed_by_name),
        cmocka_unit_test(isosurfaces_are_listed),
        cmocka_unit_test(a_length_has_a_fitting_unit_or_none),
        cmocka_unit_test(a_time_has_a_fitting_unit),
    };
    return cmocka_run_group_tests(tests, write_samples, NULL);
}
