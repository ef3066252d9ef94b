#include "session/drawing.h"

#include "base/common.h"
#include "base/vector.h"

#include <iconv.h>
#include <math.h>
#include <stb_truetype.h>
#include <stdlib.h>
#include <wchar.h>

extern const char opr_monospaced_font[];

opr_status picture_create(picture *self, int width, int height, opr_error *err)
{
    const size_t count = (size_t)width * (size_t)height;
    *self = (picture){width, height, calloc(count, 4)};
    return self->pixels ? OPR_OK : opr_fail_memory(err, 4 * count, "the picture");
}

void picture_release(picture *self)
{
    free(self->pixels);
    *self = (picture){0};
}

opr_status picture_fit(picture *self, int width, int height, opr_error *err)
{
    if (self->pixels && self->width == width && self->height == height)
        return OPR_OK;
    picture_release(self);
    return picture_create(self, width, height, err);
}

static bool contains(const picture *self, int x, int y)
{
    return x >= 0 && y >= 0 && x < self->width && y < self->height;
}

void picture_paste(const picture *onto, const picture *part, int left, int bottom)
{
    for (int y = 0; y < part->height; y++)
        for (int x = 0; x < part->width; x++)
            if (contains(onto, left + x, bottom + y))
                cover_pixel(picture_at(onto, left + x, bottom + y), picture_at(part, x, y));
}

static void blend(const picture *self, int x, int y, const double color[4], double coverage)
{
    const double alpha = color[3] * coverage;
    if (!(alpha > 0) || !contains(self, x, y))
        return;
    uint8_t *pixel = picture_at(self, x, y);
    for (int c = 0; c < 4; c++)
        pixel[c] = (uint8_t)(255 * (c < 3 ? color[c] : 1) * alpha + pixel[c] * (1 - alpha) + 0.5);
}

void draw_box(const picture *self, int left, int bottom, int width, int height,
              const double color[4])
{
    for (int y = bottom; y < bottom + height; y++)
        for (int x = left; x < left + width; x++)
            blend(self, x, y, color, 1);
}

void draw_line(const picture *self, const double from[2], const double to[2], double width,
               const double color[4])
{
    const double dx = to[0] - from[0], dy = to[1] - from[1], reach = width / 2 + 1;
    const double left = fmax(fmin(from[0], to[0]) - reach, 0),
                 right = fmin(fmax(from[0], to[0]) + reach, self->width);
    const double low = clamp(fmin(from[1], to[1]) - reach, 0, self->height),
                 high = fmin(fmax(from[1], to[1]) + reach, self->height);
    // A row meets the line within this distance of where it crosses it.
    const double spread = fabs(dy) > 1 ? reach * hypot(dx, dy) / fabs(dy) + 1 : INFINITY;
    for (int y = (int)low; y < high; y++) {
        const double crossing = fabs(dy) > 1 ? from[0] + (y + 0.5 - from[1]) * dx / dy : 0;
        const double end = fmin(crossing + spread, right);
        for (int x = (int)clamp(fmax(crossing - spread, left), 0, self->width); x < end; x++) {
            const double u = x + 0.5 - from[0], v = y + 0.5 - from[1];
            const double t = fmin(fmax((u * dx + v * dy) / (dx * dx + dy * dy + 1e-12), 0), 1);
            const double distance = sqrt((u - t * dx) * (u - t * dx) + (v - t * dy) * (v - t * dy));
            blend(self, x, y, color, fmin(width / 2 + 0.5 - distance, 1));
        }
    }
}

enum { MOST_CHARACTERS = 128 };

// Decodes UTF-8 as far as it is valid and fits, and returns the number of characters.
static int decode(const char *text, wchar_t out[MOST_CHARACTERS])
{
    iconv_t converter = iconv_open("WCHAR_T", "UTF-8");
    if ((intptr_t)converter == -1)
        return 0;
    char *in = (char *)(uintptr_t)text, *end = (char *)out;
    iconv(converter, &in, &(size_t){strlen(text)}, &end, &(size_t){MOST_CHARACTERS * sizeof *out});
    iconv_close(converter);
    return (int)((size_t)(end - (char *)out) / sizeof *out);
}

// A whole number of pixels, so that letters stay evenly spaced.
static double advance_at(double size)
{
    return fmax(round(0.52 * size), 1);
}

double text_width(const char *text, double size)
{
    wchar_t characters[MOST_CHARACTERS];
    return decode(text, characters) * advance_at(size);
}

void draw_text(const picture *self, const char *text, double left, double middle, double size,
               const double color[4])
{
    stbtt_fontinfo font;
    if (!stbtt_InitFont(&font, (const unsigned char *)opr_monospaced_font, 0))
        return;
    const float scale = stbtt_ScaleForPixelHeight(&font, (float)size);
    const int baseline = (int)lround(middle - 0.31 * size);
    wchar_t characters[MOST_CHARACTERS];
    for (int n = 0, count = decode(text, characters); n < count; n++) {
        const int pen = (int)lround(left) + n * (int)advance_at(size);
        int width = 0, height = 0, right = 0, down = 0;
        unsigned char *glyph = stbtt_GetCodepointBitmap(&font, scale, scale, characters[n], &width,
                                                        &height, &right, &down);
        for (int i = 0; glyph && i < width * height; i++)
            blend(self, pen + right + i % width, baseline - 1 - down - i / width, color,
                  glyph[i] / 255.0);
        stbtt_FreeBitmap(glyph, NULL);
    }
}
