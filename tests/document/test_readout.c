// The values that the window reads out.
#include "document/samples.h"

#include "document/readout.h"

#include <stdio.h>
#include <unistd.h>

// The overview passes over the one bright voxel.
static document *open_streamed_speck(void)
{
    enum { N = 128 };
    static uint8_t voxels[N][N][N];
    voxels[70][40][20] = 200;
    FILE *file = fopen("speck.nrrd", "wb");
    require(file);
    fputs("NRRD0004\ntype: uint8\ndimension: 3\nsizes: 128 128 128\nencoding: raw\n\n", file);
    assert_int_equal(fwrite(voxels, sizeof voxels, 1, file), 1);
    assert_int_equal(fclose(file), 0);
    document *doc = NULL;
    assert_ok(document_create((load_context){.memory_budget = 1 << 20}, &doc, &err));
    assert_ok(document_add_volume(doc, "speck.nrrd", &err));
    assert_ok(document_load(doc, &err));
    return doc;
}

static void a_click_waits_for_the_voxel(void **state)
{
    document *doc = open_streamed_speck();
    char text[64];
    describe_values(doc, (double[]){20.4, 39.6, 70}, NULL, text, sizeof text);
    assert_string_equal(text, "200");
    describe_values(doc, (double[]){20.6, 40, 70}, NULL, text, sizeof text);
    assert_string_equal(text, "0");
    describe_values(doc, (double[]){-1, 40, 70}, NULL, text, sizeof text);
    assert_string_equal(text, "none");
    opr_document_destroy(&doc);
}

static void the_panel_gets_an_estimate_until_the_voxel_has_come(void **state)
{
    document *doc = open_streamed_speck();
    const double point[3] = {20, 40, 70};
    char text[64];
    size_t pending = 0;
    describe_values(doc, point, &pending, text, sizeof text);
    assert_int_equal(pending, 1);
    assert_string_equal(text, "about 0");
    for (int tries = 0; pending && tries < 30000; tries++, usleep(1000)) {
        pending = 0;
        describe_values(doc, point, &pending, text, sizeof text);
    }
    assert_string_equal(text, "200");
    opr_document_destroy(&doc);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_click_waits_for_the_voxel),
        cmocka_unit_test(the_panel_gets_an_estimate_until_the_voxel_has_come),
    };
    return cmocka_run_group_tests(tests, write_samples, NULL);
}
