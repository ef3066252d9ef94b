// Colour maps and label colours. Our own are laid out in Ottosson's Oklab (2020), where equal
// distances look about equal. Lightness is a straight line; where sRGB lacks a colour, chroma gives
// way.
#include "core/colormap.h"

#include "base/common.h"
#include "core/colormap_tables.h"

#include <math.h>

enum { KNOTS = 5 };

// Each row is evenly spaced along the map. Hues are in degrees.
typedef struct colormap {
    opr_colormap about; // first, so that a pointer to it is one to this
    double lightness[KNOTS], chroma[KNOTS], hue[KNOTS];
    const uint32_t *samples; // in place of those
    bool diverges;
} colormap;

static const colormap maps[] = {
    {{"grey", "black to white"}, {0, 0.25, 0.5, 0.75, 1}, {0}, {0}, NULL, false},
    {{"ember", "night blue, through purple, red and orange, to pale yellow"},
     {0.18, 0.38, 0.58, 0.78, 0.98},
     {0.07, 0.16, 0.19, 0.16, 0.07},
     {275, 318, 375, 425, 465},
     NULL,
     false},
    {{"lagoon", "violet, through blue and green, to yellow"},
     {0.30, 0.455, 0.61, 0.765, 0.92},
     {0.13, 0.10, 0.10, 0.15, 0.18},
     {305, 255, 200, 153, 106},
     NULL,
     false},
    {{"ice", "deep blue to white"},
     {0.18, 0.38, 0.58, 0.78, 0.98},
     {0.06, 0.13, 0.13, 0.10, 0.02},
     {280, 268, 248, 220, 195},
     NULL,
     false},
    {{"balance", "blue, white and red, for values on both sides of zero"},
     {0.45, 0.70, 0.95, 0.70, 0.45},
     {0.17, 0.10, 0, 0.13, 0.17},
     {262, 245, 240, 38, 22},
     NULL,
     true},
    {{"viridis", "purple, through teal, to yellow"}, .samples = viridis},
    {{"inferno", "black, through purple and orange, to pale yellow"}, .samples = inferno},
    {{"magma", "black, through purple and pink, to cream"}, .samples = magma},
    {{"plasma", "blue, through magenta and orange, to yellow"}, .samples = plasma},
    {{"cividis", "blue to yellow, alike with and without colour vision"}, .samples = cividis},
    {{"turbo", "a rainbow from blue to red"}, .samples = turbo},
    {{"coolwarm", "blue, grey and red, for values on both sides of zero"},
     .samples = coolwarm,
     .diverges = true},
    {{"hot", "black, through red and yellow, to white"}, .samples = hot},
};

// Returns whether sRGB has the colour.
static bool from_oklch(double lightness, double chroma, double hue, double rgb[3])
{
    static const double to_cones[3][2] = {{0.3963377774, 0.2158037573},
                                          {-0.1055613458, -0.0638541728},
                                          {-0.0894841775, -1.2914855480}};
    static const double to_rgb[3][3] = {{4.0767416621, -3.3077115913, 0.2309699292},
                                        {-1.2684380046, 2.6097574011, -0.3413193965},
                                        {-0.0041960863, -0.7034186147, 1.7076147010}};
    const double a = chroma * cos(hue * M_PI / 180), b = chroma * sin(hue * M_PI / 180);
    double cones[3];
    for (int i = 0; i < 3; i++)
        cones[i] = pow(lightness + to_cones[i][0] * a + to_cones[i][1] * b, 3);
    bool exists = true;
    for (int i = 0; i < 3; i++) {
        const double light =
            to_rgb[i][0] * cones[0] + to_rgb[i][1] * cones[1] + to_rgb[i][2] * cones[2];
        exists &= light >= 0 && light <= 1;
        const double level =
            light > 0.0031308 ? 1.055 * pow(light, 1 / 2.4) - 0.055 : 12.92 * light;
        rgb[i] = fmin(fmax(level, 0), 1);
    }
    return exists;
}

static void fit_to_srgb(double lightness, double chroma, double hue, double rgb[3])
{
    while (!from_oklch(lightness, chroma, hue, rgb) && chroma > 1e-3)
        chroma *= 0.98;
}

const opr_colormap *opr_colormap_at(size_t index)
{
    return index < OPR_COUNT(maps) ? &maps[index].about : NULL;
}

const opr_colormap *opr_colormap_named(const char *name)
{
    for (size_t i = 0; i < OPR_COUNT(maps); i++)
        if (strcmp(name, maps[i].about.name) == 0)
            return &maps[i].about;
    return NULL;
}

bool opr_colormap_diverges(const opr_colormap *map)
{
    return ((const colormap *)map)->diverges;
}

static void sampled_color(const uint32_t samples[SAMPLES], double t, double rgb[3])
{
    const int i = (int)fmin(t * (SAMPLES - 1), SAMPLES - 2);
    const double after = t * (SAMPLES - 1) - i;
    for (int c = 0; c < 3; c++)
        rgb[c] = ((1 - after) * (samples[i] >> (16 - 8 * c) & 0xff) +
                  after * (samples[i + 1] >> (16 - 8 * c) & 0xff)) /
                 255;
}

void opr_colormap_color(const opr_colormap *map, double t, double rgb[3])
{
    const colormap *self = (const colormap *)map;
    if (self->samples) {
        sampled_color(self->samples, t, rgb);
        return;
    }
    const int i = (int)fmin(t * (KNOTS - 1), KNOTS - 2);
    const double after = t * (KNOTS - 1) - i, before = 1 - after;
    // A neutral knot has no hue of its own.
    const double hue = self->chroma[i] == 0 ? self->hue[i + 1]
                       : self->chroma[i + 1] == 0
                           ? self->hue[i]
                           : before * self->hue[i] + after * self->hue[i + 1];
    fit_to_srgb(before * self->lightness[i] + after * self->lightness[i + 1],
                before * self->chroma[i] + after * self->chroma[i + 1], hue, rgb);
}

// Hues go round by the golden angle, so that no two near numbers look alike.
void opr_label_color(int64_t label, double rgb[3])
{
    const uint32_t turn = (uint32_t)((uint64_t)label - 1) * 1640531527U;
    fit_to_srgb(0.68 + 0.07 * (double)(((uint64_t)label - 1) % 3), 0.17, 28 + 360 * 0x1p-32 * turn,
                rgb);
}
