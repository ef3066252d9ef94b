// Ray-guided paging: rays find the pages that they need by walking the page tables.
//
// Before a march, each ray is aimed at the first place where it would read an absent page, so the
// marcher never meets one. Afterwards it reports the pages that it has used. If it got to that
// place without ending, it has stalled, and also reports the pages that it wants there. Nothing is
// therefore asked for behind geometry, a cut or opaque matter, and nothing but a brick's own voxels
// says that it is empty. src/render/outofcore/stages.c is the host's side.
#ifndef OPR_KERNELS_PAGING_WALK_H
#define OPR_KERNELS_PAGING_WALK_H

#include "kernels/paging/begin.h"
#include "kernels/paging/pages.h"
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
    bool may_show;  // some page is not empty
    float t_next;   // up to here, the path reads no other page
} opr_visit;

// The GPU does not clamp a sample to the volume, since the bricks repeat its faces.
OPR_KERNEL int opr_page_along(const opr_field *field, int axis, float position)
{
    const int page =
        (int)opr_clamp(position + (OPR_PAGE_LEAD - 0.5F), 0, 1 << 30) >> field->page_bits;
    return opr_min_int(page, (int)opr_page_count(field, axis) - 1);
}

// Gives the page `mark`, unless that is 0.
OPR_KERNEL void opr_visit_page(const opr_field *field, const int at[3], uint32_t mark,
                               opr_visit *visit)
{
    const uint32_t page = opr_page_index(field, at[0], at[1], at[2]);
    const uint32_t state = field->paging.states[page];
    uint32_t *marks = field->paging.states + opr_page_total(field);
    visit->is_absent |= state == OPR_PAGE_ABSENT;
    visit->may_show |= state != OPR_PAGE_EMPTY;
    if (mark && (state == OPR_PAGE_ABSENT || state > OPR_PAGE_FLAT))
        opr_set_bits(&marks[page / OPR_MARKS_IN_WORD], mark << 2 * (page % OPR_MARKS_IN_WORD));
}

// Most pieces cross one face at most, and need no loops.
OPR_KERNEL void opr_visit_box(const opr_field *field, const int low[3], const int high[3],
                              uint32_t mark, opr_visit *visit)
{
    if (high[0] - low[0] + high[1] - low[1] + high[2] - low[2] <= 1) {
        opr_visit_page(field, low, mark, visit);
        opr_visit_page(field, high, mark, visit);
        return;
    }
    int at[3];
    OPR_ROLLED
    for (at[2] = low[2]; at[2] <= high[2]; at[2]++) {
        OPR_ROLLED
        for (at[1] = low[1]; at[1] <= high[1]; at[1]++) {
            OPR_ROLLED
            for (at[0] = low[0]; at[0] <= high[0]; at[0]++)
                opr_visit_page(field, at, mark, visit);
        }
    }
}

// Visits the pages around the piece of a path that begins at `t`.
OPR_KERNEL opr_visit opr_visit_pages(const opr_paged_pass *pass, const opr_field *field,
                                     const opr_path *path, float t, uint32_t mark)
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
    opr_visit_box(field, low, high, mark, &visit);
    return visit;
}

// Returns the t of the first piece with an absent page, or FLT_MAX.
OPR_KERNEL float opr_walk_attribute(const opr_paged_pass *pass, const opr_field *field,
                                    const opr_path *path, uint32_t mark)
{
    float t = path->t_min;
    while (field->paging.pages && t < path->t_max) {
        const opr_visit visit = opr_visit_pages(pass, field, path, t, mark);
        if (visit.is_absent)
            return t;
        t = visit.t_next;
    }
    return FLT_MAX;
}

// The t of the first piece that may show, and of the first with an absent page; or FLT_MAX.
typedef struct opr_ahead {
    float shown, absent;
} opr_ahead;

OPR_KERNEL float opr_walk_attributes(const opr_paged_pass *pass,
                                     const opr_kernel_instance *instance, const opr_path *path,
                                     uint32_t mark)
{
    const opr_labelling *labelling = &instance->labelling;
    opr_path on_labels = *path;
    on_labels.origin = opr_map(&labelling->to_labels, path->origin);
    on_labels.step = opr_transform(labelling->to_labels.rows, path->step);
    float absent = opr_walk_attribute(pass, &labelling->labels.field, &on_labels, mark);
    OPR_ROLLED
    for (int c = 0; c < 3; c++)
        absent = opr_min(opr_walk_attribute(pass, &instance->colors[c].field, path, mark), absent);
    return absent;
}

// Colours and labels are needed only where the values may show. The search for isosurfaces must see
// all of a ray, to know which solids it is in.
OPR_KERNEL opr_ahead opr_walk_instance(const opr_launch_params *params, int n, const opr_path *path,
                                       uint32_t mark)
{
    const opr_paged_pass *pass = &params->pass;
    const opr_medium *medium = &params->media[n];
    const bool skips = medium->skip_empty && !(medium->features & OPR_FEATURE_ISOSURFACE);
    opr_ahead ahead = {FLT_MAX, FLT_MAX};
    opr_path part = *path;
    while (part.t_min < path->t_max && ahead.absent == FLT_MAX) {
        opr_visit visit = {false, true, path->t_max};
        if (medium->field.paging.pages)
            visit = opr_visit_pages(pass, &medium->field, path, part.t_min, mark);
        part.t_max = visit.t_next;
        if (visit.may_show || !skips)
            ahead.shown = opr_min(part.t_min, ahead.shown);
        if (visit.is_absent)
            ahead.absent = part.t_min;
        else if (visit.may_show && (medium->features & OPR_FEATURE_TINTED))
            ahead.absent = opr_walk_attributes(pass, &params->instances[n], &part, mark);
        part.t_min = part.t_max;
    }
    return ahead;
}

// Walks all instances along a stretch of the ray.
OPR_KERNEL opr_ahead opr_walk_ray(const opr_launch_params *params, const opr_walker *walker,
                                  float from, float to, uint32_t mark)
{
    opr_ahead all = {FLT_MAX, FLT_MAX};
    OPR_ROLLED
    for (int n = 0; n < params->instance_count && from < to; n++) {
        const opr_medium *medium = &params->media[n];
        if (!medium->features)
            continue;
        opr_path path = opr_path_through(medium, &walker->ray, walker->t_stop);
        if (medium->features & OPR_FEATURE_CLIPPED)
            opr_clip_to_planes(&params->instances[n], &path);
        opr_jitter_path(&path, walker->jitter);
        path.t_min = opr_max(path.t_min, from);
        path.t_max = opr_min(path.t_max, to);
        const opr_ahead own = opr_walk_instance(params, n, &path, mark);
        all.shown = opr_min(own.shown, all.shown);
        all.absent = opr_min(own.absent, all.absent);
    }
    return all;
}

// ---- The two passes ----

// The ray leaps over the empty pages ahead of it, which saves the marcher and the report that way.
OPR_KERNEL void opr_aim_ray(const opr_launch_params *params, const opr_walker *walker, float end,
                            opr_ray_progress *progress)
{
    const opr_paged_pass *pass = &params->pass;
    const float t = progress->t;
    const opr_ahead ahead = opr_walk_ray(params, walker, t, end, 0);
    progress->t = ahead.shown < FLT_MAX ? opr_max(opr_piece_at(pass, ahead.shown), t) : end;
    progress->t_limit = ahead.absent < FLT_MAX ? opr_max(opr_piece_at(pass, ahead.absent), t) : end;
    progress->t_reached = progress->t < end ? FLT_MAX : end;
    if (progress->t > t)
        progress->last_alpha = 0;
}

OPR_KERNEL bool opr_report_ray(const opr_launch_params *params, const opr_walker *walker, float end,
                               opr_ray_progress *progress)
{
    const float limit = progress->t_limit, piece = params->pass.piece;
    opr_walk_ray(params, walker, progress->t, opr_min(progress->t_reached, limit), OPR_PAGE_USED);
    const bool has_stalled = limit < end;
    progress->t = limit;
    progress->t_reached = has_stalled ? FLT_MAX : limit;
    if (has_stalled)
        opr_walk_ray(params, walker, limit,
                     opr_min(opr_piece_at(&params->pass, limit) + piece, end), OPR_PAGE_WANTED);
    return has_stalled;
}

// Aims the ray, or reports it. Returns whether it has stalled, which only a report tells.
OPR_KERNEL bool opr_walk_pixel(const opr_launch_params *params, bool aims, int x, int y)
{
    const opr_paged_pass *pass = &params->pass;
    const bool begins = aims && pass->begins_stage;
    opr_ray_progress *progress = opr_progress_of(params, x, y);
    if (!begins && !(progress->t < progress->t_limit) && progress->t_reached < FLT_MAX)
        return false;
    opr_walker walker = {opr_pixel_ray(params, x, y), opr_pixel_jitter(params, x, y), 0};
    walker.t_stop = opr_t_at_geometry(params, &walker.ray, 0, x, y);
    if (begins && pass->height_gain == 0)
        opr_begin_ray(params, &walker, x, y);
    else if (begins)
        opr_carry_ray(params, &walker, x, y);

    // A ray that has ended goes no further.
    const float far = pass->far_height * walker.ray.steps_per_height - walker.jitter;
    const bool goes_on = opr_saved_ray_of(params, x, y)->transmittance > params->end_transmittance;
    const float end = goes_on ? opr_max(opr_min(far, progress->t_end), progress->t) : progress->t;
    if (!aims)
        return opr_report_ray(params, &walker, end, progress);
    opr_aim_ray(params, &walker, end, progress);
    return false;
}

#endif
