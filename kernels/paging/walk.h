// Ray-guided paging: rays find the pages that they need by walking the page tables.
//
// Before a march, each ray is aimed at the first place where it would read an absent page, so the
// marcher never meets one. Afterwards it reports the pages that it has used. If it got to that
// place without ending, it has stalled, and also reports the pages that it wants there. Nothing is
// therefore asked for behind geometry, a cut or opaque matter, and nothing but a brick's own voxels
// says that it is empty. src/render/outofcore/stages.c is the host's side.
#ifndef OPR_KERNELS_PAGING_WALK_H
#define OPR_KERNELS_PAGING_WALK_H

#include "kernels/accel/skip.h"
#include "kernels/film/layers.h"
#include "kernels/paging/records.h"
#include "kernels/volume/clip.h"

// In voxels: how far from a ray a cubic sample fetches, and some more for rounding.
#define OPR_WALK_MARGIN 1.125F

// Pieces are whole multiples of a double step, so stalling between two moves no sample.
OPR_KERNEL float opr_piece_at(const opr_paged_pass *pass, float t)
{
    return pass->piece * opr_floor(t / pass->piece);
}

typedef struct opr_visit {
    bool is_absent; // some page is
    bool may_show;  // some page is not flat and invisible
    float t_next;   // up to here, the path reads no other page
} opr_visit;

// The GPU does not clamp a sample to the volume, since the bricks repeat its faces.
OPR_KERNEL int opr_page_along(const opr_field *field, int axis, float position)
{
    const int page =
        (int)opr_clamp(position + (OPR_PAGE_LEAD - 0.5F), 0, 1 << 30) >> field->page_bits;
    return opr_min_int(page, (int)opr_page_count(field, axis) - 1);
}

// Looks at the pages around the piece of a path that begins at `t`, and gives them `mark` unless
// that is 0. `medium` is NULL for a field of colours or labels.
OPR_KERNEL opr_visit opr_visit_pages(const opr_paged_pass *pass, const opr_field *field,
                                     const opr_medium *medium, const opr_path *path, float t,
                                     uint32_t mark)
{
    const float end = opr_min(opr_piece_at(pass, t) + pass->piece, path->t_max);
    const float origin[3] = {path->origin.x, path->origin.y, path->origin.z};
    const float step[3] = {path->step.x, path->step.y, path->step.z};
    float t_exit = path->t_max;
    int low[3], high[3];
    OPR_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float a = origin[axis] + step[axis] * t, b = origin[axis] + step[axis] * end;
        low[axis] = opr_page_along(field, axis, opr_min(a, b) - OPR_WALK_MARGIN);
        high[axis] = opr_page_along(field, axis, opr_max(a, b) + OPR_WALK_MARGIN);
        const bool rises = step[axis] > 0;
        const int ahead = rises ? high[axis] + 1 : low[axis];
        const float face = (float)((ahead << field->page_bits) - OPR_PAGE_LEAD) + 0.5F +
                           (rises ? -OPR_WALK_MARGIN : OPR_WALK_MARGIN);
        if (ahead > 0 && ahead < (int)opr_page_count(field, axis) && fabsf(step[axis]) > 1e-20F)
            t_exit = opr_min((face - origin[axis]) / step[axis], t_exit);
    }
    opr_visit visit = {false, false,
                       t_exit < path->t_max ? opr_max(opr_piece_at(pass, t_exit), end) : t_exit};
    uint32_t *marks = field->paging.states + opr_page_total(field);
    for (int z = low[2]; z <= high[2]; z++)
        for (int y = low[1]; y <= high[1]; y++)
            for (int x = low[0]; x <= high[0]; x++) {
                const uint32_t page = opr_page_index(field, x, y, z);
                const uint32_t state = field->paging.states[page];
                visit.is_absent |= state == OPR_PAGE_ABSENT;
                visit.may_show |= state > OPR_PAGE_FLAT;
                if (medium && state == OPR_PAGE_FLAT && !visit.may_show) {
                    const float value = field->paging.pages[page].value;
                    const opr_range range = {value, value};
                    visit.may_show =
                        opr_range_counts(&medium->table, medium->visible_before, range);
                }
                if (mark && state != OPR_PAGE_FLAT)
                    opr_set_bits(&marks[page / OPR_MARKS_IN_WORD],
                                 mark << 2 * (page % OPR_MARKS_IN_WORD));
            }
    return visit;
}

// These two return the t of the first piece with an absent page, or FLT_MAX.
OPR_KERNEL float opr_walk_attribute(const opr_paged_pass *pass, const opr_field *field,
                                    const opr_path *path, uint32_t mark)
{
    float t = path->t_min;
    while (field->paging.pages && t < path->t_max) {
        const opr_visit visit = opr_visit_pages(pass, field, NULL, path, t, mark);
        if (visit.is_absent)
            return t;
        t = visit.t_next;
    }
    return FLT_MAX;
}

// Colours and labels are needed only where the values may show.
OPR_KERNEL float opr_walk_instance(const opr_paged_pass *pass, const opr_kernel_instance *instance,
                                   const opr_path *path, uint32_t mark)
{
    const opr_medium *medium = &instance->medium;
    const bool is_tinted = medium->features & OPR_FEATURE_TINTED;
    opr_path part = *path;
    while (part.t_min < path->t_max) {
        opr_visit visit = {false, true, path->t_max};
        if (medium->field.paging.pages)
            visit = opr_visit_pages(pass, &medium->field, is_tinted ? medium : NULL, path,
                                    part.t_min, mark);
        if (visit.is_absent)
            return part.t_min;
        part.t_max = visit.t_next;
        float absent = FLT_MAX;
        OPR_ROLLED
        for (int n = instance->has_colors ? 0 : 3; n < 4 && is_tinted && visit.may_show; n++) {
            const opr_labelling *labelling = &instance->labelling;
            opr_path own = part;
            if (n == 3) {
                own.origin = opr_map(&labelling->to_labels, part.origin);
                own.step = opr_transform(labelling->to_labels.rows, part.step);
            }
            const opr_field *field = n < 3 ? &instance->colors[n].field : &labelling->labels.field;
            absent = opr_min(opr_walk_attribute(pass, field, &own, mark), absent);
        }
        if (absent < FLT_MAX)
            return absent;
        part.t_min = part.t_max;
    }
    return FLT_MAX;
}

// One pixel's ray, as far as the walks need it.
typedef struct opr_walker {
    opr_ray ray;
    float jitter, t_stop;
} opr_walker;

// Walks all instances along a stretch of the ray, and returns where the first absent page is.
OPR_KERNEL float opr_walk_ray(const opr_launch_params *params, const opr_walker *walker, float from,
                              float to, uint32_t mark)
{
    float absent = FLT_MAX;
    OPR_ROLLED
    for (int n = 0; n < params->instance_count && from < to; n++) {
        const opr_kernel_instance *instance = &params->instances[n];
        opr_path path = opr_path_through(&instance->medium, &walker->ray, walker->t_stop);
        opr_clip_to_planes(instance, &path);
        opr_jitter_path(&path, walker->jitter);
        path.t_min = opr_max(path.t_min, from);
        path.t_max = opr_min(path.t_max, to);
        if (instance->medium.features)
            absent = opr_min(opr_walk_instance(&params->pass, instance, &path, mark), absent);
    }
    return absent;
}

// ---- Beginning a stage ----

// The nearest even point of the lattice, so that no double step is divided.
OPR_KERNEL float opr_round_to_lattice(float t)
{
    return 2 * opr_floor(opr_clamp(t, -(float)OPR_MAX_STEPS, (float)OPR_MAX_STEPS) / 2 + 0.5F);
}

// Saves a fresh ray where it enters this process's box. Neighbours compute the same t for the face
// that they share, so they leave no gap and no overlap. The layers before are another's to draw,
// and only that other process knows which isosurfaces enclose the ray.
OPR_KERNEL void opr_begin_ray(const opr_launch_params *params, const opr_walker *walker, int x,
                              int y)
{
    const opr_paged_pass *pass = &params->pass;
    opr_path path = {opr_map(&pass->to_grid, walker->ray.origin),
                     opr_transform(pass->to_grid.rows, walker->ray.direction),
                     walker->ray.direction,
                     -FLT_MAX,
                     FLT_MAX,
                     0};
    opr_clip_to_box(&path, pass->low, pass->high);
    const float first = opr_round_to_lattice(path.t_min - walker->jitter);
    const float last = opr_round_to_lattice(path.t_max - walker->jitter);
    const opr_ray_progress progress = {first, first, first < last ? last : -(float)OPR_MAX_STEPS,
                                       0,     0,     0};
    *opr_progress_of(params, x, y) = progress;

    opr_saved_ray ray = {{0, 0, 0}, 1, FLT_MAX, 0, 0};
    while (opr_next_layer(params, x, y, &ray.layers_passed) < first)
        ray.layers_passed++;
    const opr_saved_instance instance = {
        {0, 0, {0, 0, 0, 0}}, first > -OPR_MAX_STEPS ? OPR_BAND_UNKNOWN : OPR_BAND_EMPTY};
    opr_saved_ray *saved = opr_saved_ray_of(params, x, y);
    *saved = ray;
    for (size_t n = 0; n < ((size_t)pass->record_bytes - sizeof ray) / sizeof instance; n++)
        opr_saved_instances_of(saved)[n] = instance;
}

// What lies beyond all volumes stays there.
OPR_KERNEL float opr_carried_t(const opr_paged_pass *pass, const opr_walker *walker, float t)
{
    const float carried = (t + walker->jitter) * pass->height_gain +
                          pass->height_shift * walker->ray.steps_per_height - walker->jitter;
    return fabsf(t) < OPR_MAX_STEPS ? carried : t;
}

// Takes a saved ray over to this stage's step and units.
OPR_KERNEL void opr_carry_ray(const opr_launch_params *params, const opr_walker *walker, int x,
                              int y)
{
    const opr_paged_pass *pass = &params->pass;
    opr_ray_progress *progress = opr_progress_of(params, x, y);
    opr_saved_ray *saved = opr_saved_ray_of(params, x, y);
    progress->t = opr_carried_t(pass, walker, progress->t);
    progress->t_end = opr_carried_t(pass, walker, progress->t_end);
    progress->last_alpha = 0;
    if (saved->t_surface < FLT_MAX)
        saved->t_surface = opr_carried_t(pass, walker, saved->t_surface);
    for (int n = 0; n < params->instance_count; n++) {
        const opr_kernel_instance *instance = &params->instances[n];
        if (!(instance->medium.features & OPR_FEATURE_PROJECTION))
            continue;
        opr_reduction *sum = &opr_saved_instances_of(saved)[n].reduction;
        const float k = instance->mode == OPR_MODE_AVERAGE ? pass->height_gain : 1;
        const opr_reduction carried = {
            k * sum->weight,
            k * (sum->value * instance->carried_gain + sum->weight * instance->carried_bias),
            {k * sum->tint.r, k * sum->tint.g, k * sum->tint.b, k * sum->tint.a}};
        *sum = carried;
    }
}

// ---- The two passes ----

// Returns whether the ray has stalled, which only a report tells.
OPR_KERNEL bool opr_walk_pixel(const opr_launch_params *params, int x, int y)
{
    const opr_paged_pass *pass = &params->pass;
    const bool aims = pass->kind == OPR_PASS_AIM, begins = aims && pass->begins_stage;
    opr_ray_progress *progress = opr_progress_of(params, x, y);
    if (!begins && !(progress->t < progress->t_limit) && progress->t_reached < FLT_MAX)
        return false;
    opr_walker walker = {opr_pixel_ray(params, x, y), opr_pixel_jitter(params, x, y), 0};
    walker.t_stop = opr_t_at_geometry(params, &walker.ray, 0, x, y);
    if (begins && pass->height_gain == 0)
        opr_begin_ray(params, &walker, x, y);
    else if (begins)
        opr_carry_ray(params, &walker, x, y);

    const float t = progress->t;
    const float far = pass->far_height * walker.ray.steps_per_height - walker.jitter;
    const float end = opr_max(opr_min(far, progress->t_end), t);
    const bool has_ended =
        !(opr_saved_ray_of(params, x, y)->transmittance > params->end_transmittance);
    if (aims) {
        const float absent = has_ended ? FLT_MAX : opr_walk_ray(params, &walker, t, end, 0);
        progress->t_limit = has_ended          ? t
                            : absent < FLT_MAX ? opr_max(opr_piece_at(pass, absent), t)
                                               : end;
        progress->t_reached = has_ended || t >= end ? t : FLT_MAX;
        return false;
    }
    const float limit = progress->t_limit;
    opr_walk_ray(params, &walker, t, opr_min(progress->t_reached, limit), OPR_PAGE_USED);
    const bool has_stalled = !has_ended && limit < end;
    progress->t = limit;
    progress->t_reached = has_stalled ? FLT_MAX : limit;
    if (has_stalled)
        opr_walk_ray(params, &walker, limit, opr_min(opr_piece_at(pass, limit) + pass->piece, end),
                     OPR_PAGE_WANTED);
    return has_stalled;
}

#endif
