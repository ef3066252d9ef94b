// Convolution kernels in text files.
#include "core/filter.h"
#include "support/check.h"
#include "support/scratch.h"

#include <opalray/io.h>

static void the_usual_ways_to_write_a_table_agree(void **state)
{
    static const char *const texts[] = {
        "0.5 -1 2e-1\n3 4 5\n",
        "\xef\xbb\xbf# a comment\r\n\r\n  0.5\t-1   .2 # another\r\n+3 4 5",
        "0.5,-1,0.2\n3,4,5\n",
        "0.5, -1, 0.2,\n3, 4, 5,\n",
    };
    const float weights[] = {0.5F, -1, 0.2F, 3, 4, 5};
    opr_filter *expected = NULL, *filter = NULL;
    assert_ok(opr_filter_create(
        opr_filter_params(.kind = OPR_FILTER_KERNEL, .width = 3, .height = 2, .weights = weights),
        &expected, &err));
    for (size_t i = 0; i < COUNT(texts); i++) {
        assert_ok(opr_filter_load(scratch_text("k.txt", texts[i]), &filter, &err));
        assert_int_equal(filter->columns, 3);
        assert_int_equal(filter->rows, 2);
        assert_memory_equal(filter->weights, expected->weights, sizeof filter->weights);
        opr_filter_destroy(&filter);
    }
    opr_filter_destroy(&expected);
}

static void mistakes_name_the_file_and_the_line(void **state)
{
    static const char *const cases[][2] = {
        {"1 2\n3\n", "line 2 has 1"},    {"1\n\nx\n", "line 3 has \"x\""},
        {"0,25 0,5\n", "decimal point"}, {"0,25;0,5\n", "decimal point"},
        {"1 nan\n", "\"nan\""},          {"# nothing\n", "no numbers"},
    };
    opr_filter *filter = NULL;
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_fails(opr_filter_load(scratch_text("bad.txt", cases[i][0]), &filter, &err),
                     OPR_ERR_FORMAT, cases[i][1]);
        assert_contains(err.message, "bad.txt");
    }
    for (int tall = 0; tall < 2; tall++) {
        char text[2 * 65 + 1] = "";
        for (int i = 0; i < 2 * 65; i++)
            text[i] = i % 2 ? " \n"[tall] : '1';
        assert_fails(opr_filter_load(scratch_text("big.txt", text), &filter, &err), OPR_ERR_FORMAT,
                     "64x64");
    }
    assert_fails(opr_filter_load(scratch_path("absent"), &filter, &err), OPR_ERR_IO, "absent");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_usual_ways_to_write_a_table_agree),
        cmocka_unit_test(mistakes_name_the_file_and_the_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
