// For the tests of budgets and of ranks: a scene with detail everywhere, and a measure of sameness.
#ifndef TESTS_APP_LARGE_H
#define TESTS_APP_LARGE_H

#include "support/program.h"

// 1.4 MiB of lit shells with a mesh through them. The first view is from outside.
#define SHELLS                                                                                     \
    "shells.nrrd", "--tf", "shells.vp", "--mesh", "wall.obj", "--size", "160x120", "--refine", "1"
#define OUTSIDE "--eye", "2,-3,2.5"
#define INSIDE "--eye", "0.5,-0.4,0.1", "--target", "-1,1,0", "--fov", "100"

// cmocka's group set-up. It includes prepare_files().
int prepare_shells(void **state);

// At least 50 dB, and no row or column stands out as a seam.
void assert_same_picture(const char *name, const char *expected);

#endif
