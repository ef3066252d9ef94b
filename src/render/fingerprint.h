// Hashes that tell whether cached data is still up to date.
#ifndef OPR_RENDER_FINGERPRINT_H
#define OPR_RENDER_FINGERPRINT_H

#include <stddef.h>
#include <stdint.h>

// Adds bytes to a fingerprint that starts from any number (FNV-1a).
static inline uint64_t opr_fingerprint(uint64_t so_far, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        so_far = (so_far ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    return so_far;
}
#define OPR_FINGERPRINT(so_far, value) opr_fingerprint(so_far, &(value), sizeof(value))

#endif
