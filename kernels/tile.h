// The marcher, from top to bottom. Start reading here.
//
// The headers in this folder are the common subset of C11 and CUDA C++. A device's entry file
// includes its own fetch.h, which says how to read voxels and tables, and then this.
//
//   tile.h   pixels to rays, and results to pixels     film.h, ray.h, cut.h
//   leg.h    a scene that is drawn in blocks
//   stops.h  the surfaces at which a ray halts         iso.h
//   march.h  which spans each ray samples, how finely  beam.h, skip.h
//   span.h   one batch of samples                      classify.h, shade.h
//   mix.h    the same, for several volumes or modes    project.h, paint.h, cubic.h
//
// A tile of pixels is rendered together: by a warp with one ray for each thread, or by one CPU
// thread with all of them. OPR_EACH_RAY visits a thread's own rays, and the opr_tile_...()
// functions combine results across the tile, so all of its threads must call those together.
#ifndef OPR_KERNELS_TILE_H
#define OPR_KERNELS_TILE_H

#include "kernels/leg.h"
#include "kernels/march.h"

OPR_KERNEL bool opr_is_in_picture(const opr_film *film, const opr_pixel *pixel)
{
    return pixel->x < film->width && pixel->y < film->height;
}

// A ray's path through one part, on the lattice of its pixel.
OPR_KERNEL opr_path opr_shifted_path(const opr_medium *medium, const opr_part *cuts,
                                     const opr_ray *ray, float shift, bool is_wanted)
{
    opr_path path = opr_path_through(medium, ray);
    if (cuts)
        opr_cut_path(cuts, &path);
    path.origin = opr_point_at(&path, shift);
    path.enter -= shift;
    path.leave = is_wanted ? path.leave - shift : path.enter;
    return path;
}

// Returns a path with nothing but its two ends, between which all that is marched lies.
OPR_KERNEL opr_path opr_start_strands(const opr_frame *frame, const opr_ray *ray, float shift,
                                      bool is_wanted, opr_strand strands[OPR_MAX_INSTANCES])
{
    opr_path all = {ray->anchor, ray->direction, ray->direction, OPR_MAX_STEPS, -OPR_MAX_STEPS, 0};
    OPR_ROLLED
    for (int p = 0; p < frame->part_count; p++) {
        const opr_part *part = &frame->parts[p];
        const opr_path path = opr_shifted_path(&part->medium, part, ray, shift, is_wanted);
        const opr_strand strand = {
            path,
            {0, 0, {0, 0, 0, 0}},
            {-FLT_MAX, path.enter, 0, 0, false, path.enter <= ray->start - shift}};
        strands[p] = strand;
        if (path.enter < path.leave && !(part->variant & OPR_VARIANT_ISO)) {
            all.enter = opr_min(all.enter, path.enter);
            all.leave = opr_max(all.leave, path.leave);
        }
    }
    return all;
}

// Beyond the picture's edge a tile repeats the edge's rays, with nothing to march.
OPR_KERNEL opr_path opr_start_pixel(const opr_frame *frame, unsigned variant, int stops,
                                    opr_pixel *pixel, opr_strand strands[OPR_MAX_INSTANCES])
{
    const opr_ray ray =
        opr_ray_of_pixel(frame, stops, opr_min_int(pixel->x, frame->film.width - 1),
                         opr_min_int(pixel->y, frame->film.height - 1), &pixel->nearer);
    const float shift = opr_lattice_shift(frame, pixel->x, pixel->y);
    const bool in_picture = opr_is_in_picture(&frame->film, pixel);
    pixel->depths[0] = ray.stops[0] - shift;
    pixel->depths[1] = ray.stops[1] - shift;
    pixel->depths_passed = in_picture ? 0 : stops;
    pixel->layers_passed = 0;
    pixel->t = -FLT_MAX;
    pixel->kind = OPR_AT_DEPTH;
    if (variant & OPR_VARIANT_MIXTURE)
        return opr_start_strands(frame, &ray, shift, in_picture, strands);
    return opr_shifted_path(&frame->medium, variant & OPR_VARIANT_EXTRAS ? frame->parts : NULL,
                            &ray, shift, in_picture && frame->part_count);
}

OPR_KERNEL opr_beam opr_start_beam(const opr_frame *frame, unsigned variant,
                                   const opr_path paths[OPR_OWN_RAYS],
                                   opr_strand strands[OPR_OWN_RAYS][OPR_MAX_INSTANCES])
{
    opr_beam beam = opr_beam_around(paths);
    if (beam.first > beam.last || !frame->medium.skips)
        return beam;
    if (!(variant & OPR_VARIANT_MIXTURE))
        opr_mark_beam(&frame->medium, paths, &beam);
    OPR_EACH_PART (p, frame, variant, OPR_VARIANT_MATTER | OPR_VARIANT_PROJECTED) {
        opr_path own[OPR_OWN_RAYS];
        bool meets = false;
        OPR_EACH_RAY (i) {
            own[i] = strands[i][p].path;
            meets |= own[i].enter < own[i].leave;
        }
        if (opr_tile_any(meets))
            opr_mark_beam(&frame->parts[p].medium, own, &beam);
    }
    return beam;
}

OPR_KERNEL opr_rgba opr_color_so_far(const opr_frame *frame, unsigned variant,
                                     const opr_trace *trace,
                                     const opr_strand strands[OPR_MAX_INSTANCES])
{
    const bool ended = trace->transmittance <= frame->end_transmittance;
    const float gain = ended ? frame->ended_gain : 1, left = trace->transmittance;
    const opr_rgba color = opr_color(opr_total(trace->r) * gain, opr_total(trace->g) * gain,
                                     opr_total(trace->b) * gain, opr_min((1 - left) * gain, 1));
    if (!(variant & OPR_VARIANT_PROJECTED) || ended)
        return color;
    const opr_rgba glow = opr_glow_so_far(frame, variant, strands);
    return opr_color(color.r + left * glow.r, color.g + left * glow.g, color.b + left * glow.b,
                     color.a + left * glow.a);
}

// Writes the picture up to one of the depths. What only the diagnostics and the volume's own depth
// need is found again, not kept in registers all the way.
OPR_KERNEL void opr_pass_depth(const opr_frame *frame, unsigned variant, opr_pixel *pixel,
                               const opr_trace *trace, const opr_strand strands[OPR_MAX_INSTANCES])
{
    const opr_film *film = &frame->film;
    const size_t index = opr_pixel_index(film, pixel->x, pixel->y);
    const int buffer = (variant & OPR_VARIANT_EXTRAS) && pixel->depths_passed != pixel->nearer;
    pixel->depths_passed++;
    opr_rgba color = opr_color_so_far(frame, variant, trace, strands);
    if (film->display == OPR_DISPLAY_DEPTH)
        color = opr_depth_color(frame, buffer, pixel->x, pixel->y);
    if (film->display == OPR_DISPLAY_SAMPLES)
        color = opr_samples_color(film, trace->samples);
    opr_store_pixel(buffer ? film->pixels[1] : film->pixels[0], film->pixel_format, index, color);

    if ((variant & OPR_VARIANT_EXTRAS) && film->surface_depth) {
        const opr_ray ray = opr_ray_at(frame, pixel->x, pixel->y);
        const float t = trace->surface + opr_lattice_shift(frame, pixel->x, pixel->y);
        film->surface_depth[index] =
            trace->surface < FLT_MAX ? opr_depth_at_t(&frame->camera, &ray, t) : NAN;
    }
}

OPR_KERNEL bool opr_tile_is_covered(const opr_film *film, int column, int row)
{
    return (unsigned)(column - film->first_tile[0]) < (unsigned)film->tiles[0] &&
           (unsigned)(row - film->first_tile[1]) < (unsigned)film->tiles[1];
}

// For a pixel of a tile that is not covered.
OPR_KERNEL void opr_clear_pixel(const opr_film *film, int x, int y)
{
    const size_t index = opr_pixel_index(film, x, y);
    opr_store_pixel(film->pixels[0], film->pixel_format, index, opr_color(0, 0, 0, 0));
    if (film->pixels[1])
        opr_store_pixel(film->pixels[1], film->pixel_format, index, opr_color(0, 0, 0, 0));
    if (film->surface_depth)
        film->surface_depth[index] = NAN;
}

// Returns the number of samples that this thread's rays took.
OPR_KERNEL uint64_t opr_render_tile(const opr_frame *frame, unsigned variant, int column, int row)
{
    const int stops = (variant & OPR_VARIANT_EXTRAS) && frame->film.pixels[1] ? 2 : 1;
    const opr_leg_kind leg = variant & OPR_VARIANT_EXTRAS ? frame->leg.kind : OPR_LEG_NONE;
    opr_pixel pixels[OPR_OWN_RAYS];
    opr_path paths[OPR_OWN_RAYS];
    opr_trace traces[OPR_OWN_RAYS];
    opr_strand strands[OPR_OWN_RAYS][OPR_MAX_INSTANCES]; // only for a mixture
    OPR_EACH_RAY (i) {
        pixels[i].x = column * OPR_TILE_WIDTH + opr_ray_number(i) % OPR_TILE_WIDTH;
        pixels[i].y = row * OPR_TILE_HEIGHT + opr_ray_number(i) / OPR_TILE_WIDTH;
        paths[i] = opr_start_pixel(frame, variant, stops, &pixels[i], strands[i]);
        opr_start_trace(&traces[i]);
        if (leg)
            opr_resume(frame, variant, &pixels[i], &paths[i], &traces[i], strands[i]);
    }
    const opr_beam beam = opr_start_beam(frame, variant, paths, strands);

    bool unfinished = false;
    do {
        OPR_EACH_RAY (i) {
            traces[i].path = paths[i];
            if ((variant & OPR_VARIANT_EXTRAS) && pixels[i].depths_passed < stops)
                opr_aim(frame, variant, &pixels[i], &traces[i], strands[i]);
            else if (variant & OPR_VARIANT_EXTRAS)
                traces[i].path.leave = traces[i].path.enter;
        }
        opr_march(frame, variant, &beam, traces, strands);
        unfinished = false;
        OPR_EACH_RAY (i) {
            if (pixels[i].kind != OPR_AT_DEPTH)
                opr_pass_surface(frame, variant, &pixels[i], &traces[i], strands[i]);
            else if (pixels[i].depths_passed < stops && leg && leg != OPR_LEG_END)
                opr_suspend(frame, variant, &pixels[i], &traces[i], strands[i]);
            else if (pixels[i].depths_passed < stops)
                opr_pass_depth(frame, variant, &pixels[i], &traces[i], strands[i]);
            unfinished |= pixels[i].depths_passed < stops;
        }
    } while ((variant & OPR_VARIANT_EXTRAS) && opr_tile_any(unfinished));

    uint64_t samples = 0;
    OPR_EACH_RAY (i)
        samples += (uint64_t)traces[i].samples;
    return samples;
}

#endif
