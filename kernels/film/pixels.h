// Loading and storing pixels in either format.
#ifndef OPR_KERNELS_FILM_PIXELS_H
#define OPR_KERNELS_FILM_PIXELS_H

#include "kernels/vector.h"

// Adding 2^23 leaves the rounded whole number in a float's low byte, with no slow conversion.
OPR_KERNEL uint32_t opr_to_byte(float level)
{
    return opr_bits_of(opr_saturate(level) * 255 + 0x1p23F);
}

// What a format stores for white.
OPR_KERNEL float opr_full_level(opr_pixel_format format)
{
    return format == OPR_PIXEL_RGBA32F ? 1.0F : 255.0F;
}

OPR_KERNEL opr_rgba opr_unpack_pixel(uint32_t word)
{
    return opr_color(opr_byte_of(word, 0), opr_byte_of(word, 1), opr_byte_of(word, 2),
                     opr_byte_of(word, 3));
}

// `scale` takes the colour to 0..1.
OPR_KERNEL uint32_t opr_pack_pixel(opr_rgba color, float scale)
{
    return opr_low_bytes(opr_to_byte(color.r * scale), opr_to_byte(color.g * scale),
                         opr_to_byte(color.b * scale), opr_to_byte(color.a * scale));
}

// As stored, from 0 to opr_full_level().
OPR_KERNEL opr_rgba opr_load_pixel(const void *pixels, opr_pixel_format format, size_t index)
{
    return format == OPR_PIXEL_RGBA32F ? opr_load_floats(pixels, index)
                                       : opr_unpack_pixel(opr_load_bytes(pixels, index));
}

// From 0 to 1.
OPR_KERNEL void opr_store_pixel(void *pixels, opr_pixel_format format, size_t index, opr_rgba color)
{
    if (format == OPR_PIXEL_RGBA32F)
        opr_store_floats(pixels, index, color);
    else
        opr_store_bytes(pixels, index, opr_pack_pixel(color, 1));
}

#endif
