// Loading and storing pixels in either format.
#ifndef OPR_KERNELS_PIXELS_H
#define OPR_KERNELS_PIXELS_H

#include "kernels/vector.h"

// Adding 2^23 leaves a rounded whole number in a float's low bits, and taking it off again undoes
// that. GPUs convert between floats and integers at an eighth of the speed of an addition.
#define OPR_WHOLE_BIAS 8388608.0F

OPR_KERNEL uint32_t opr_to_byte(float level)
{
    return opr_bits_of(opr_saturate(level) * 255 + OPR_WHOLE_BIAS) & 0xffU;
}

OPR_KERNEL float opr_from_byte(uint32_t word, int byte)
{
    return (opr_float_of((word >> 8 * byte & 0xffU) | 0x4b000000U) - OPR_WHOLE_BIAS) * (1 / 255.0F);
}

OPR_KERNEL opr_rgba opr_load_pixel(const void *pixels, opr_pixel_format format, size_t index)
{
    if (format == OPR_PIXEL_RGBA32F)
        return opr_load_floats(pixels, index);
    const uint32_t word = opr_load_bytes(pixels, index);
    return opr_color(opr_from_byte(word, 0), opr_from_byte(word, 1), opr_from_byte(word, 2),
                     opr_from_byte(word, 3));
}

OPR_KERNEL void opr_store_pixel(void *pixels, opr_pixel_format format, size_t index, opr_rgba color)
{
    if (format == OPR_PIXEL_RGBA32F)
        opr_store_floats(pixels, index, color);
    else
        opr_store_bytes(pixels, index,
                        opr_to_byte(color.r) | opr_to_byte(color.g) << 8 |
                            opr_to_byte(color.b) << 16 | opr_to_byte(color.a) << 24);
}

#endif
