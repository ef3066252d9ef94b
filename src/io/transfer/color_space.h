// Blending of two colours in the spaces that VTK offers.
#ifndef OPR_IO_TRANSFER_COLOR_SPACE_H
#define OPR_IO_TRANSFER_COLOR_SPACE_H

typedef enum opr_blend {
    OPR_BLEND_RGB,
    OPR_BLEND_HSV,
    OPR_BLEND_HSV_WRAP, // the shorter way round the hues
    OPR_BLEND_LAB,
    OPR_BLEND_DIVERGING,
    OPR_BLEND_STEP, // the second colour throughout
} opr_blend;

// Between sRGB and CIELAB, under D65.
void opr_rgb_to_lab(const double rgb[3], double lab[3]);
void opr_lab_to_rgb(const double lab[3], double rgb[3]);

// The colour at `t`, from 0 to 1. All three are sRGB in 0..1.
void opr_blend_colors(opr_blend blend, const double from[3], const double to[3], double t,
                      double rgb[3]);

#endif
