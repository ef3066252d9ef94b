// What a volume that a program makes knows of itself.
#include "support/check.h"

#include <math.h>
#include <string.h>

static const float voxels[] = {-5, 1, 3, NAN};

static opr_volume *create(const opr_volume_facts *facts)
{
    opr_volume *volume = NULL;
    assert_ok(opr_volume_create(
        opr_volume_params(.size = {4, 1, 1}, .type = OPR_F32, .voxels = voxels, .facts = facts),
        &volume, &err));
    return volume;
}

static void facts_are_copied_with_their_texts(void **state)
{
    char name[] = "pressure";
    opr_volume *volume =
        create(opr_volume_facts(.channels = &(opr_channel_facts){.name = name, .unit = "Pa"},
                                .labels = &(opr_label_facts){3, .name = name}, .label_count = 1));
    memset(name, 0, sizeof name);
    assert_string_equal(opr_volume_describe(volume)->channels->name, "pressure");
    assert_string_equal(opr_volume_label(volume, 0, 3, (double[3]){0}), "pressure");

    // A copy of the header outlives the volume.
    opr_volume_params header = *opr_volume_header(volume);
    header.voxels = voxels;
    opr_volume_destroy(&volume);
    assert_ok(opr_volume_create(&header, &volume, &err));
    assert_null(opr_volume_describe(volume)->channels);
    opr_volume_destroy(&volume);
}

static void a_stated_value_is_left_out(void **state)
{
    opr_volume *volume =
        create(opr_volume_facts(.missing = OPR_MISSING_STATED, .missing_range = {-5, -5}));
    opr_statistics found = {.struct_size = sizeof found};
    assert_ok(opr_volume_statistics(volume, 0, 0, &found, &err));
    assert_near(found.mean, 2, 0);
    assert_int_equal(found.missing_count, 2);
    double values[4];
    assert_ok(opr_volume_sample(volume, 0, 0, OPR_SAMPLING_LINEAR,
                                (double[]){0.4, 0, 0, 0.6, 0, 0, 1.5, 0, 0, 2.4, 0, 0}, 4, values,
                                &err));
    assert_true(isnan(values[0]));
    for (int i = 1; i < 4; i++)
        assert_near(values[i], i, 1e-12);
    opr_volume_destroy(&volume);
}

static void impossible_facts_are_refused(void **state)
{
    opr_volume *volume = NULL;
    opr_volume_params *params =
        opr_volume_params(.size = {4, 1, 1}, .type = OPR_F32, .voxels = voxels,
                          .facts = opr_volume_facts(.frame_times = &(double){NAN}));
    assert_fails(opr_volume_create(params, &volume, &err), OPR_ERR_ARGUMENT, "time of frame 0");
    params->facts = opr_volume_facts(.label_count = 2);
    assert_fails(opr_volume_create(params, &volume, &err), OPR_ERR_ARGUMENT, "2 labels");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(facts_are_copied_with_their_texts),
        cmocka_unit_test(a_stated_value_is_left_out),
        cmocka_unit_test(impossible_facts_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
