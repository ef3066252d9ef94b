#include "jobs.h"

#include <stdlib.h>

void write_field(const char *name, field *value, double spacing_mm, const char *kind, int layers)
{
    FILE *file = fopen(name, "wb");
    require(file);
    const double s = spacing_mm, first = -s * (N - 1) / 2;
    fprintf(file,
            "NRRD0004\ntype: float\ndimension: 4\nspace: LPS\nsizes: %d %d %d %d\nkinds: domain "
            "domain domain %s\n"
            "space directions: (%g,0,0) (0,%g,0) (0,0,%g) none\nspace origin: (%g,%g,%g)\nendian: "
            "little\nencoding: raw\n\n",
            N, N, N, layers, kind, s, s, s, first, first, first);
    for (int i = 0; i < N * N * N * layers; i++) {
        const int index[3] = {i % N, i / N % N, i / N / N % N};
        const float v = value((2 * index[0] + 1.0) / N - 1, (2 * index[1] + 1.0) / N - 1,
                              (2 * index[2] + 1.0) / N - 1, i / (N * N * N));
        fwrite(&v, sizeof v, 1, file);
    }
    assert_int_equal(fclose(file), 0);
}

static int count_hue(image shown, const char rgb[3], spot within)
{
    int count = 0;
    for (int y = within.y - within.height / 2; y < within.y + within.height / 2; y++)
        for (int x = within.x - within.width / 2; x < within.x + within.width / 2; x++) {
            const uint8_t *p = pixel_at(shown, x, y);
            bool matches = true;
            for (int c = 0; c < 3; c++)
                matches &= rgb[c] < 'a' ? p[c] > 120 : p[c] < 60;
            count += matches;
        }
    return count;
}

int count_on_screen(const char rgb[3], spot within)
{
    settle();
    const image shown = grab_window();
    const int count = count_hue(shown, rgb, within);
    free(shown.pixels);
    return count;
}

int count_in_png(const char *name, const char rgb[3])
{
    const image shown = load_png(name);
    const int count =
        count_hue(shown, rgb, (spot){shown.width / 2, shown.height / 2, shown.width, shown.height});
    free(shown.pixels);
    return count;
}

void export_picture(const char *width, const char *height, const char *name)
{
    type_into("Size", 0, 2, width);
    type_into("Size", 1, 2, height);
    click_on("Export a picture");
    type_text(name);
    await_message(name);
}
