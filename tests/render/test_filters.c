// Convolutions against a plain double-precision reference.
#include "support/picture.h"

#include <stdlib.h>

typedef struct reference {
    int width, height;
    double *weights; // top row first
    double threshold, original_share;
    bool keeps_alpha;
} reference;

// `source` has its top row first.
static double expected_at(const reference *k, const float *source, int width, int height, int x,
                          int y, int channel)
{
    const double own = source[4 * (y * width + x) + channel];
    if (channel == 3 && k->keeps_alpha)
        return own;
    double sum = k->original_share * own;
    for (int j = 0; j < k->height; j++)
        for (int i = 0; i < k->width; i++) {
            const int u = glm_clamp(x + i - (k->width >> 1), 0, width - 1);
            const int v = glm_clamp(y + j - (k->height >> 1), 0, height - 1);
            sum += k->weights[j * k->width + i] *
                   fmax(source[4 * (v * width + u) + channel] - k->threshold, 0);
        }
    return sum;
}

static void check_size(const opr_filter *filter, const reference *k, int width, int height,
                       uint64_t *seed)
{
    const int count = 4 * width * height;
    float *source = calloc(count, sizeof *source), *floats = calloc(count, sizeof *floats);
    uint8_t *flipped = calloc(count, 1), *bytes = calloc(count, 1);
    require(source && floats && flipped && bytes);
    for (int i = 0; i < count; i++) {
        const int mirror = (height - 1 - i / (4 * width)) * 4 * width + i % (4 * width);
        flipped[mirror] = 256 * random_unit(seed);
        source[i] = flipped[mirror] / 255.0F;
    }
    assert_ok(opr_filter_apply(renderer, filter, source,
                               opr_target(.width = width, .height = height, .pixels = floats,
                                          .pixel_format = OPR_PIXEL_RGBA32F, .top_row_first = true),
                               &err));
    assert_ok(opr_filter_apply(renderer, filter, flipped,
                               opr_target(.width = width, .height = height, .pixels = bytes),
                               &err));
    for (int i = 0; i < count; i++) {
        const int x = i / 4 % width, y = i / 4 / width;
        const double expected = expected_at(k, source, width, height, x, y, i % 4);
        assert_near(floats[i], expected, 2e-5);
        assert_near(bytes[4 * ((height - 1 - y) * width + x) + i % 4],
                    255 * fmin(fmax(expected, 0), 1), 0.51);
    }
    free(source);
    free(floats);
    free(flipped);
    free(bytes);
}

static void check(const opr_filter_params *params, const reference *k)
{
    static const int sizes[][2] = {{1, 1}, {3, 37}, {67, 2}, {67, 35}, {132, 37}};
    opr_filter *filter = NULL;
    assert_ok(opr_filter_create(params, &filter, &err));
    uint64_t seed = 7;
    const size_t count =
        k->width > 100 ? 3 : COUNT(sizes) - (k->width > 9); // the reference is slow
    for (size_t i = 0; i < count; i++)
        check_size(filter, k, sizes[i][0], sizes[i][1], &seed);
    opr_filter_destroy(&filter);
}

static void kernels_of_any_shape_match(void **state)
{
    static const int shapes[][2] = {{1, 1}, {2, 2}, {3, 3},  {5, 5},  {4, 5},   {4, 7},
                                    {7, 4}, {9, 1}, {1, 64}, {64, 3}, {17, 33}, {64, 64}};
    static float weights[64 * 64];
    static double wide[64 * 64];
    uint64_t seed = 3;
    for (size_t n = 0; n < 2 * COUNT(shapes); n++) {
        const int width = shapes[n / 2][0], height = shapes[n / 2][1];
        const bool separable = n % 2;
        double factors[128], sum = 0;
        for (size_t i = 0; i < COUNT(factors); i++)
            factors[i] = random_unit(&seed) + 0.1;
        for (int i = 0; i < width * height; i++)
            sum += wide[i] = separable ? factors[i % width] * factors[64 + i / width]
                                       : random_unit(&seed) - (width * height > 20 ? 0.2 : 0);
        const double gain = n % 3 == 2 ? 0.8 : 1;
        for (int i = 0; i < width * height; i++)
            wide[i] = weights[i] = wide[i] * gain / sum;
        check(opr_filter_params(.kind = OPR_FILTER_KERNEL, .width = width, .height = height,
                                .weights = weights),
              &(reference){width, height, wide, .keeps_alpha = gain != 1});
    }
}

static reference gaussian(double sigma, double gain)
{
    static double weights[257 * 257];
    const int radius = ceil(4 * sigma), side = 2 * radius + 1;
    double sum = 0;
    for (int i = 0; i < side * side; i++) {
        const int x = i % side - radius, y = i / side - radius;
        sum += weights[i] = exp(-(x * x + y * y) / (2 * sigma * sigma));
    }
    for (int i = 0; i < side * side; i++)
        weights[i] *= gain / sum;
    return (reference){.width = side, .height = side, .weights = weights};
}

static void the_named_filters_match(void **state)
{
    check(opr_filter_params(.kind = OPR_FILTER_SHARPEN),
          &(reference){3, 3, .weights = (double[]){0, -1, 0, -1, 5, -1, 0, -1, 0}});
    static const double sigmas[] = {0.2, 0.5, 2.7, OPR_MAX_SIGMA};
    for (size_t i = 0; i < COUNT(sigmas); i++) {
        const reference blur = gaussian(sigmas[i], 1);
        check(opr_filter_params(.kind = OPR_FILTER_BLUR, .sigma = sigmas[i]), &blur);
    }
    reference bloom = gaussian(3, 1.5);
    bloom.threshold = 0.6;
    bloom.original_share = 1;
    bloom.keeps_alpha = true;
    check(opr_filter_params(.kind = OPR_FILTER_BLOOM, .sigma = 3), &bloom);
}

static void wrong_filters_are_refused(void **state)
{
    opr_filter *filter = NULL;
    const float weight = NAN;
    assert_fails(opr_filter_create(opr_filter_params(), &filter, &err), OPR_ERR_ARGUMENT, "kind");
    assert_fails(
        opr_filter_create(opr_filter_params(.kind = OPR_FILTER_BLUR, .sigma = 33), &filter, &err),
        OPR_ERR_ARGUMENT, "at most 32");
    opr_filter_params *kernel =
        opr_filter_params(.kind = OPR_FILTER_KERNEL, .width = 65, .height = 1, .weights = &weight);
    assert_fails(opr_filter_create(kernel, &filter, &err), OPR_ERR_ARGUMENT, "65x1");
    kernel->width = 1;
    assert_fails(opr_filter_create(kernel, &filter, &err), OPR_ERR_ARGUMENT, "finite");

    uint32_t pixel = 0;
    assert_ok(opr_filter_create(opr_filter_params(.kind = OPR_FILTER_SHARPEN), &filter, &err));
    assert_fails(opr_filter_apply(renderer, filter, &pixel,
                                  opr_target(.width = 1, .height = 1, .pixels = &pixel), &err),
                 OPR_ERR_ARGUMENT, "other than");
    opr_filter_destroy(&filter);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_of_any_shape_match),
        cmocka_unit_test(the_named_filters_match),
        cmocka_unit_test(wrong_filters_are_refused),
    };
    return cmocka_run_group_tests(tests, open_renderer, close_renderer);
}
