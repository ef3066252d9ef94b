// Scenes of one pyramid, and how their pictures are compared.
#ifndef TESTS_RENDER_PYRAMID_SCENE_H
#define TESTS_RENDER_PYRAMID_SCENE_H

#include "render/pyramid.h"
#include "support/picture.h"

enum { KIB = 1 << 10, MIB = 1 << 20 };

// Two shells in fog, which differ by channel and frame.
double shells(const double p[3], const opr_region *of);

double smooth(const double p[3], const opr_region *of);

opr_renderer *renderer_within(uint64_t budget);

opr_render_stats stats_of(opr_renderer *from);

// The blobs' camera, and a lit function with a step of its own.
void make_scene(setup *s, opr_volume *volume);

picture render_other(setup *s, opr_volume *volume, const depth_map *depth);

double decibels(const picture *a, const picture *b);

// A seam would be a few pixels that are far off, which the mean could hide.
void assert_same(const picture *paged, const picture *whole);

void look_straight(setup *s, float half_width);

#endif
