// The marcher, from top to bottom. Start reading here.
//
// The headers in this folder are the common subset of C11 and CUDA C++. A device's entry file
// includes its own fetch.h, which says how to read voxels and tables, and then this.
//
//   tile.h   pixels to rays, and results to pixels     film.h, ray.h
//   march.h  which spans each ray samples, how finely  beam.h, skip.h
//   span.h   one batch of samples                      classify.h, shade.h
//
// A tile of pixels is rendered together: by a warp with one ray for each thread, or by one CPU
// thread with all of them. OPR_EACH_RAY visits a thread's own rays, and the opr_tile_...()
// functions combine results across the tile, so all of its threads must call those together.
#ifndef OPR_KERNELS_TILE_H
#define OPR_KERNELS_TILE_H

#include "kernels/film.h"
#include "kernels/march.h"

typedef struct opr_pixel {
    int x, y;
    int nearer;    // the depth buffer that gave the first stop
    float between; // that stop, on the pixel's own lattice
} opr_pixel;

OPR_KERNEL bool opr_is_in_picture(const opr_film *film, const opr_pixel *pixel)
{
    return pixel->x < film->width && pixel->y < film->height;
}

// Beyond the picture's edge a tile repeats the edge's rays, with nothing to march.
OPR_KERNEL opr_path opr_start_pixel(const opr_frame *frame, int stops, opr_pixel *pixel)
{
    const opr_ray ray =
        opr_ray_of_pixel(frame, stops, opr_min_int(pixel->x, frame->film.width - 1),
                         opr_min_int(pixel->y, frame->film.height - 1), &pixel->nearer);
    const float shift = opr_lattice_shift(frame, pixel->x, pixel->y);
    opr_path path = opr_path_through(&frame->medium, &ray);
    path.origin = opr_point_at(&path, shift);
    path.enter -= shift;
    path.leave = frame->has_medium && opr_is_in_picture(&frame->film, pixel) ? path.leave - shift
                                                                             : path.enter;
    pixel->between = ray.stops[0] - shift;
    return path;
}

OPR_KERNEL opr_rgba opr_color_so_far(const opr_frame *frame, const opr_trace *trace)
{
    const float gain = trace->transmittance <= frame->end_transmittance ? frame->ended_gain : 1;
    return opr_color(opr_total(trace->r) * gain, opr_total(trace->g) * gain,
                     opr_total(trace->b) * gain, opr_min((1 - trace->transmittance) * gain, 1));
}

// Writes the picture up to a stop. What only the diagnostics and the volume's own depth need is
// found again, not kept in registers all the way.
OPR_KERNEL void opr_finish_stop(const opr_frame *frame, unsigned variant, int stop,
                                const opr_pixel *pixel, const opr_trace *trace)
{
    const opr_film *film = &frame->film;
    const size_t index = opr_pixel_index(film, pixel->x, pixel->y);
    const int buffer = stop != pixel->nearer;
    opr_rgba color = opr_color_so_far(frame, trace);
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
    opr_pixel pixels[OPR_OWN_RAYS];
    opr_path paths[OPR_OWN_RAYS];
    opr_trace traces[OPR_OWN_RAYS];
    OPR_EACH_RAY (i) {
        pixels[i].x = column * OPR_TILE_WIDTH + opr_ray_number(i) % OPR_TILE_WIDTH;
        pixels[i].y = row * OPR_TILE_HEIGHT + opr_ray_number(i) / OPR_TILE_WIDTH;
        paths[i] = opr_start_pixel(frame, stops, &pixels[i]);
        opr_start_trace(&traces[i]);
    }
    const opr_beam beam = opr_beam_around(&frame->medium, paths);

    for (int stop = 0; stop < stops; stop++) {
        OPR_EACH_RAY (i) {
            traces[i].path = paths[i];
            if (stop > 0)
                traces[i].path.enter = opr_max(paths[i].enter, pixels[i].between);
            else if (stops > 1)
                traces[i].path.leave = opr_min(paths[i].leave, pixels[i].between);
        }
        opr_march(frame, variant, &beam, traces);
        OPR_EACH_RAY (i)
            if (opr_is_in_picture(&frame->film, &pixels[i]))
                opr_finish_stop(frame, variant, stop, &pixels[i], &traces[i]);
    }
    uint64_t samples = 0;
    OPR_EACH_RAY (i)
        samples += (uint64_t)traces[i].samples;
    return samples;
}

#endif
