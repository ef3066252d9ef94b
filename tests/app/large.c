#include "large.h"

#include <stdlib.h>

int prepare_shells(void **state)
{
    enum { N = 90 };
    static uint16_t voxels[N * N * N];
    prepare_files(state);
    for (int i = 0; i < N * N * N; i++) {
        const int x = i % N - 42, y = i / N % N - 45, z = i / N / N - 49;
        const double radius = sqrt(x * x + y * y + z * z);
        voxels[i] =
            radius > 48 ? 0 : 500 + 350 * sin(0.4 * radius) + 140 * sin(0.2 * x) * sin(0.3 * z);
    }
    FILE *file = fopen("shells.nrrd", "wb");
    require(file);
    fputs("NRRD0004\ntype: uint16\ndimension: 3\nspace: LPS\nencoding: raw\nendian: little\n"
          "sizes: 90 90 90\nspace directions: (0.025,0,0) (0,0.025,0) (0,0,0.025)\n"
          "space origin: (-1.1,-1.1,-1.1)\n\n",
          file);
    assert_int_equal(fwrite(voxels, sizeof voxels, 1, file), 1);
    assert_int_equal(fclose(file), 0);
    scratch_text("shells.vp", "1\n1\n0.7\n0.2\n0.3\n10\n4 550 0 1000 0.95\n4 0 1 9 1\n"
                              "8 550 0.1 0.3 1 1000 1 0.8 0.2\n");
    return 0;
}

void assert_same_picture(const char *name, const char *expected)
{
    enum { MOST_SIDE = 512 };
    const image a = load_png(name), b = load_png(expected);
    require(a.width == b.width && a.height == b.height && a.width <= MOST_SIDE &&
            a.height <= MOST_SIDE);
    double squares = 0, lines[2][MOST_SIDE] = {{0}};
    int bright = 0;
    for (int i = 0; i < 3 * a.width * a.height; i++) {
        const int levels = a.pixels[i / 3][i % 3] - b.pixels[i / 3][i % 3];
        const double difference = levels;
        squares += difference * difference / (3 * a.width * a.height);
        lines[0][i / 3 % a.width] += difference / (3 * a.height);
        lines[1][i / 3 / a.width] += difference / (3 * a.width);
        bright += b.pixels[i / 3][i % 3] > 60;
    }
    assert_true(bright > a.width * a.height / 10);
    free(a.pixels);
    free(b.pixels);
    if (squares > 255 * 255 * 1e-5)
        fail_msg("%s matches to only %.1f dB", name, 10 * log10(255 * 255 / squares));
    for (int i = 0; i < 2 * MOST_SIDE; i++)
        assert_near(lines[i % 2][i / 2], 0, 0.4);
}
