// Rendering to memory, in floats, with one renderer that all of a program's tests share: whatever
// it wrongly kept from one test would show in the next.
#ifndef TESTS_SUPPORT_PICTURE_H
#define TESTS_SUPPORT_PICTURE_H

#include "support/fixtures.h"

enum { SIDE = 49, MIDDLE = SIDE / 2 }; // odd, so that one pixel looks straight ahead

typedef struct picture {
    float at[SIDE][SIDE][4];
} picture;

typedef struct depth_map {
    float at[SIDE][SIDE];
} depth_map;

extern opr_renderer *renderer;

// cmocka's group set-up and tear-down.
int open_renderer(void **state);
int close_renderer(void **state);

// `depth` may be NULL.
picture render(setup *s, const depth_map *depth);
picture render_with(opr_renderer *chosen, setup *s, const depth_map *depth);
// Draws `s->instance` and these others. `extras` may be NULL, or holds more of the target.
picture render_together(setup *s, const opr_instance *others, size_t count,
                        const opr_target *extras);
uint64_t samples_taken(setup *s, const depth_map *depth);

// The depth of the plane normal . p = offset.
depth_map wall(const setup *s, const double normal[3], double offset);

static inline double centre_alpha(picture p)
{
    return p.at[MIDDLE][MIDDLE][3];
}

#define assert_color(pixel, r, g, b, a)                                                            \
    do {                                                                                           \
        const double wanted[] = {r, g, b, a};                                                      \
        for (int channel = 0; channel < 4; channel++)                                              \
            assert_near((pixel)[channel], wanted[channel], LEVEL);                                 \
    } while (0)

// Over all channels. NaN anywhere gives NaN.
double largest_difference(const picture *a, const picture *b);
int pixels_differing(const picture *a, const picture *b, double by_more_than);
double mean_difference(const picture *a, const picture *b);
double mean_alpha(const picture *p);

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names to declare
#define FOR_PIXELS(x, y)                                                                           \
    for (int y = 0; y < SIDE; y++)                                                                 \
        for (int x = 0; x < SIDE; x++)
// NOLINTEND(bugprone-macro-parentheses)

#endif
