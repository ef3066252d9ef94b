// From premultiplied colours to the straight ones of PNG and of most programs.
#ifndef OPR_BASE_ALPHA_H
#define OPR_BASE_ALPHA_H

#include <stdint.h>
#include <string.h>

// Returns `out`.
static inline const uint8_t *opr_unpremultiply(const uint8_t *in, size_t width, uint8_t *out)
{
    memcpy(out, in, 4 * width);
    for (uint8_t *pixel = out; pixel < out + 4 * width; pixel += 4) {
        const unsigned alpha = pixel[3];
        for (int c = 0; c < 3 && alpha != 255; c++) {
            const unsigned straight = alpha ? (pixel[c] * 255U + alpha / 2) / alpha : 0;
            pixel[c] = (uint8_t)(straight < 255 ? straight : 255);
        }
    }
    return out;
}

#endif
