#include "io/transfer/color_space.h"

#include "base/vector.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

static void mix(const double a[3], const double b[3], double t, double out[3])
{
    for (int i = 0; i < 3; i++)
        out[i] = a[i] + t * (b[i] - a[i]);
}

static double largest(const double v[3])
{
    return fmax(fmax(v[0], v[1]), v[2]);
}

// ---- HSV, with hue in turns ----

static void rgb_to_hsv(const double rgb[3], double hsv[3])
{
    const double top = largest(rgb), chroma = top - fmin(fmin(rgb[0], rgb[1]), rgb[2]);
    const int i = top == rgb[0] ? 0 : top == rgb[1] ? 1 : 2;
    const double hue =
        chroma > 0 ? (2 * i + (rgb[(i + 1) % 3] - rgb[(i + 2) % 3]) / chroma) / 6 : 0;
    hsv[0] = hue < 0 ? hue + 1 : hue;
    hsv[1] = top > 0 ? chroma / top : 0;
    hsv[2] = top;
}

static void blend_hsv(const double from[3], const double to[3], double t, bool wrap, double rgb[3])
{
    double a[3], b[3], hsv[3];
    rgb_to_hsv(from, a);
    rgb_to_hsv(to, b);
    if (wrap && fabs(a[0] - b[0]) > 0.5)
        b[0] += a[0] > b[0] ? 1 : -1;
    mix(a, b, t, hsv);
    for (int i = 0; i < 3; i++) {
        const double sixths_away = 6 * fabs(remainder(hsv[0] - i / 3.0, 1));
        rgb[i] = hsv[2] * (1 - hsv[1] * fmin(fmax(sixths_away - 1, 0), 1));
    }
}

// ---- CIELAB, with the matrices of IEC 61966-2-1 ----

static const double white[3] = {0.9505, 1, 1.089};
#define KNEE (6.0 / 29)

void opr_rgb_to_lab(const double rgb[3], double lab[3])
{
    static const double to_xyz[3][3] = {
        {0.4124, 0.3576, 0.1805}, {0.2126, 0.7152, 0.0722}, {0.0193, 0.1192, 0.9505}};
    double light[3], f[3];
    for (int i = 0; i < 3; i++)
        light[i] = rgb[i] > 0.04045 ? pow((rgb[i] + 0.055) / 1.055, 2.4) : rgb[i] / 12.92;
    for (int i = 0; i < 3; i++) {
        const double v = dot(to_xyz[i], light) / white[i];
        f[i] = v > KNEE * KNEE * KNEE ? cbrt(v) : v / (3 * KNEE * KNEE) + 4.0 / 29;
    }
    lab[0] = 116 * f[1] - 16;
    lab[1] = 500 * (f[0] - f[1]);
    lab[2] = 200 * (f[1] - f[2]);
}

void opr_lab_to_rgb(const double lab[3], double rgb[3])
{
    static const double from_xyz[3][3] = {
        {3.2406, -1.5372, -0.4986}, {-0.9689, 1.8758, 0.0415}, {0.0557, -0.2040, 1.0570}};
    const double y = (lab[0] + 16) / 116, f[3] = {y + lab[1] / 500, y, y - lab[2] / 200};
    double xyz[3];
    for (int i = 0; i < 3; i++)
        xyz[i] = white[i] * (f[i] > KNEE ? pow(f[i], 3) : 3 * KNEE * KNEE * (f[i] - 4.0 / 29));
    for (int i = 0; i < 3; i++) {
        const double v = dot(from_xyz[i], xyz);
        rgb[i] = v > 0.0031308 ? 1.055 * pow(v, 1 / 2.4) - 0.055 : 12.92 * v;
    }
    // As in VTK, a colour that is too bright is dimmed, which keeps its hue.
    const double excess = fmax(largest(rgb), 1);
    for (int i = 0; i < 3; i++)
        rgb[i] = fmax(rgb[i] / excess, 0);
}

static void blend_lab(const double from[3], const double to[3], double t, double rgb[3])
{
    double a[3], b[3], lab[3];
    opr_rgb_to_lab(from, a);
    opr_rgb_to_lab(to, b);
    mix(a, b, t, lab);
    opr_lab_to_rgb(lab, rgb);
}

// ---- Msh (Moreland, "Diverging color maps for scientific visualization") ----

typedef struct msh {
    double magnitude, saturation, hue;
} msh;

static msh rgb_to_msh(const double rgb[3])
{
    double lab[3];
    opr_rgb_to_lab(rgb, lab);
    const double magnitude = sqrt(dot(lab, lab));
    const double saturation = magnitude > 1e-3 ? atan2(hypot(lab[1], lab[2]), lab[0]) : 0;
    return (msh){magnitude, saturation, saturation > 1e-3 ? atan2(lab[2], lab[1]) : 0};
}

static bool is_vivid(msh color)
{
    return color.saturation > 0.05;
}

// Grey has no hue, so one is chosen that makes the change from `vivid` perceptually uniform.
static double hue_for_grey(msh vivid, msh grey)
{
    if (vivid.magnitude >= grey.magnitude - 0.1)
        return vivid.hue;
    const double gain = sqrt(pow(grey.magnitude / vivid.magnitude, 2) - 1);
    const double spin = gain * vivid.saturation / sin(vivid.saturation);
    return vivid.hue + (vivid.hue > -0.3 * M_PI ? spin : -spin);
}

static void blend_diverging(const double from[3], const double to[3], double t, double rgb[3])
{
    msh a = rgb_to_msh(from), b = rgb_to_msh(to);
    // Between two very different hues, a diverging map passes through white.
    if (is_vivid(a) && is_vivid(b) && fabs(remainder(b.hue - a.hue, 2 * M_PI)) > 0.33 * M_PI) {
        const msh middle = {fmax(fmax(a.magnitude, b.magnitude), 88), 0, 0};
        *(t < 0.5 ? &b : &a) = middle;
        t = t < 0.5 ? 2 * t : 2 * t - 1;
    }
    double turn = remainder(b.hue - a.hue, 2 * M_PI);
    if (is_vivid(a) != is_vivid(b)) {
        if (is_vivid(a))
            b.hue = hue_for_grey(a, b);
        else
            a.hue = hue_for_grey(b, a);
        turn = b.hue - a.hue;
    }
    const double m = a.magnitude + t * (b.magnitude - a.magnitude);
    const double s = a.saturation + t * (b.saturation - a.saturation), h = a.hue + t * turn;
    opr_lab_to_rgb((double[]){m * cos(s), m * sin(s) * cos(h), m * sin(s) * sin(h)}, rgb);
}

void opr_blend_colors(opr_blend blend, const double from[3], const double to[3], double t,
                      double rgb[3])
{
    if (blend == OPR_BLEND_RGB)
        mix(from, to, t, rgb);
    else if (blend == OPR_BLEND_LAB)
        blend_lab(from, to, t, rgb);
    else if (blend == OPR_BLEND_DIVERGING)
        blend_diverging(from, to, t, rgb);
    else if (blend == OPR_BLEND_STEP)
        memcpy(rgb, to, 3 * sizeof *rgb);
    else
        blend_hsv(from, to, t, blend == OPR_BLEND_HSV_WRAP, rgb);
    for (int i = 0; i < 3; i++)
        rgb[i] = fmin(fmax(rgb[i], 0), 1);
}
