// Loading transfer functions for a small volume, and looking at the result.
#ifndef TESTS_IO_TRANSFER_LOOK_H
#define TESTS_IO_TRANSFER_LOOK_H

#include "../fixture.h"

// The volume has 3x2x2 voxels of 1x2x6 mm. Channel 0 holds 10..210, and channel 1 holds -100..100.
#define CELL_MM 5.26480 // sqrt(2^2 + 2^2 + 6^2) / cbrt(2)

// Replaces the current function, which the others here look at.
opr_status try_load(const char *path, int channel);
const opr_transfer_params *load(const char *path, int channel);

double opacity_at(double value);
void color_at(double value, double rgb[3]);

#define assert_color(value, r, g, b, tolerance)                                                    \
    do {                                                                                           \
        double found[3];                                                                           \
        color_at(value, found);                                                                    \
        assert_near(found[0], r, tolerance);                                                       \
        assert_near(found[1], g, tolerance);                                                       \
        assert_near(found[2], b, tolerance);                                                       \
    } while (0)

void assert_needs_volume(const char *path);

// Cuts the file at random places before its last `spare` bytes, and changes random bytes of it.
void assert_damage_is_handled(const char *path, size_t spare, uint64_t *seed);

#endif
