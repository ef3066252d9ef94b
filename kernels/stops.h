// Where a ray halts: at the host's translucent layers, at isosurfaces, and last at its depths.
#ifndef OPR_KERNELS_STOPS_H
#define OPR_KERNELS_STOPS_H

#include "kernels/film.h"
#include "kernels/mix.h"

typedef enum opr_stop { OPR_AT_DEPTH, OPR_AT_LAYER, OPR_AT_HIT } opr_stop;

// Every t is on the pixel's own lattice.
typedef struct opr_pixel {
    int x, y;
    int nearer; // the depth buffer that gave the first stop
    float depths[OPR_MAX_STOPS];
    int depths_passed, layers_passed;
    float t; // of the stop at hand, or of the last one
    opr_stop kind;
} opr_pixel;

OPR_KERNEL size_t opr_layer_index(const opr_film *film, const opr_pixel *pixel)
{
    const int n = film->downscale;
    const int x = opr_min_int(pixel->x * n + n / 2, film->depth_width - 1);
    const int y = opr_min_int(pixel->y * n + n / 2, film->depth_height - 1);
    return ((size_t)pixel->layers_passed * (size_t)film->depth_height + (size_t)y) *
               (size_t)film->depth_width +
           (size_t)x;
}

// Passes over layers that have no surface in this pixel.
OPR_KERNEL float opr_next_layer(const opr_frame *frame, opr_pixel *pixel)
{
    const opr_layers *layers = &frame->film.layers;
    OPR_ROLLED
    for (; pixel->layers_passed < layers->count; pixel->layers_passed++) {
        const size_t index = opr_layer_index(&frame->film, pixel);
        if (opr_load_bytes(layers->colors, index) >> 24 && opr_is_finite(layers->depths[index])) {
            const opr_ray ray = opr_ray_at(frame, pixel->x, pixel->y);
            return opr_t_at_depth(&frame->camera, &ray, layers->depths[index]) -
                   opr_lattice_shift(frame, pixel->x, pixel->y);
        }
    }
    return FLT_MAX;
}

// A hit that has been passed lies at -FLT_MAX. The near plane cuts without a cap, so that an eye
// inside a solid sees its walls.
OPR_KERNEL float opr_next_hit(const opr_part *part, unsigned variant, opr_strand *strand,
                              opr_trace *trace)
{
    const float seen_from = strand->hit.from_inside ? strand->path.enter : -FLT_MAX;
    while (strand->hit.t <= seen_from)
        trace->samples += opr_find_hit(part, variant, &strand->path, &strand->hit);
    return strand->hit.t;
}

// Chooses the nearest stop, and confines the trace's path to what lies before it.
OPR_KERNEL void opr_aim(const opr_frame *frame, unsigned variant, opr_pixel *pixel,
                        opr_trace *trace, opr_strand strands[OPR_MAX_INSTANCES])
{
    float t = pixel->depths_passed ? pixel->depths[1] : pixel->depths[0];
    pixel->kind = OPR_AT_DEPTH;
    if (trace->transmittance > frame->end_transmittance) {
        const float layer = opr_next_layer(frame, pixel);
        pixel->kind = layer < t ? OPR_AT_LAYER : pixel->kind;
        t = opr_min(layer, t);
        OPR_EACH_PART (p, frame, variant, OPR_VARIANT_ISO) {
            const opr_part *part = &frame->parts[p];
            const float hit = opr_next_hit(part, opr_variant_of(part, variant), &strands[p], trace);
            pixel->kind = hit < t ? OPR_AT_HIT : pixel->kind;
            t = opr_min(hit, t);
        }
    }
    trace->path.enter = opr_max(trace->path.enter, pixel->t);
    pixel->t = opr_max(t, pixel->t);
    trace->path.leave = opr_min(trace->path.leave, pixel->t);
}

// Surfaces in one place, like the caps of several channels, mix as matter does.
OPR_KERNEL opr_rgba opr_mix_hits(const opr_frame *frame, unsigned variant, float t,
                                 opr_strand strands[OPR_MAX_INSTANCES])
{
    const float reach = 1 / 64.0F; // in steps
    opr_rgba sum = opr_color(0, 0, 0, 0);
    OPR_EACH_PART (p, frame, variant, OPR_VARIANT_ISO) {
        const opr_part *part = &frame->parts[p];
        opr_hit *hit = &strands[p].hit;
        if (hit->t > t + reach)
            continue;
        const opr_rgba c =
            opr_hit_color(frame, part, opr_variant_of(part, variant), &strands[p].path, hit);
        const float halvings = opr_halvings(c.a);
        sum = opr_color(sum.r + c.r * halvings, sum.g + c.g * halvings, sum.b + c.b * halvings,
                        sum.a + halvings);
        hit->t = -FLT_MAX;
    }
    const float per_halving = 1 / opr_max(sum.a, 1e-30F);
    return opr_color(sum.r * per_halving, sum.g * per_halving, sum.b * per_halving,
                     1 - opr_exp2(-fabsf(sum.a)));
}

// Blends in the layer or the isosurface at hand.
OPR_KERNEL void opr_pass_surface(const opr_frame *frame, unsigned variant, opr_pixel *pixel,
                                 opr_trace *trace, opr_strand strands[OPR_MAX_INSTANCES])
{
    opr_rgba color;
    if ((variant & OPR_VARIANT_ISO) && pixel->kind == OPR_AT_HIT) {
        color = opr_mix_hits(frame, variant, pixel->t, strands);
    } else {
        const opr_rgba c = opr_load_pixel(frame->film.layers.colors, OPR_PIXEL_RGBA8,
                                          opr_layer_index(&frame->film, pixel));
        color = opr_color(c.r / c.a, c.g / c.a, c.b / c.a, c.a / 255);
        pixel->layers_passed++;
    }
    const opr_rgba glow = opr_glow_so_far(frame, variant, strands);
    const float before = trace->transmittance;
    trace->transmittance = opr_max(before - before * color.a, frame->end_transmittance);
    const float weight = before - trace->transmittance;
    trace->r[0] += weight * (glow.r + (1 - glow.a) * color.r);
    trace->g[0] += weight * (glow.g + (1 - glow.a) * color.g);
    trace->b[0] += weight * (glow.b + (1 - glow.a) * color.b);
    if (before > frame->surface_transmittance &&
        trace->transmittance <= frame->surface_transmittance)
        trace->surface = pixel->t;
}

#endif
