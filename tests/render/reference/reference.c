#include "render/reference/reference.h"

#include "base/matrix.h"
#include "render/reference/light.h"

#include <stdlib.h>

enum { MAX_SURFACES = 256 };
static const double same_place = 1e-8;

// Somewhere that a ray halts. With an opacity of 0 it only ends a run of steps.
typedef struct surface {
    double t, opacity;
    point color;
} surface;

// One body along one ray.
typedef struct passage {
    double t_min, t_max;
    const side *cut; // through which the ray enters, if any
    double weight, value;
    tinting tint;
} passage;

typedef struct walk {
    const body *bodies;
    size_t count;
    const light *lighting;
    double step;
    point origin, heading;
    passage passages[OPR_MAX_INSTANCES];
    surface surfaces[MAX_SURFACES];
    size_t surface_count;
    point color;
    double transmittance;
} walk;

static point position(const walk *w, double t)
{
    return plus(w->origin, w->heading, t);
}

static void add_surface(walk *w, surface found)
{
    require(w->surface_count < MAX_SURFACES);
    w->surfaces[w->surface_count++] = found;
}

static passage passage_through(const walk *w, const body *b, double stop)
{
    passage found = {.t_min = 0, .t_max = stop};
    for (int i = 0; i < b->side_count; i++) {
        const double rate = dot(b->sides[i].normal, w->heading);
        const double t = -(dot(b->sides[i].normal, w->origin) + b->sides[i].offset) / rate;
        if (rate < 0) {
            found.t_max = fmin(found.t_max, t);
        } else if (t > found.t_min) {
            found.t_min = t;
            found.cut = i >= BOX_SIDES ? &b->sides[i] : NULL;
        }
    }
    return found;
}

static void add_hit(walk *w, const body *b, opr_isosurface level, double t, bool entering,
                    bool is_cap)
{
    const point p = position(w, t), inner = position(w, t + (entering ? 1 : -1) * w->step / 64);
    const side *nearest = b->sides;
    for (const side *s = b->sides; s < b->sides + b->side_count; s++)
        nearest =
            dot(s->normal, p) + s->offset < dot(nearest->normal, p) + nearest->offset ? s : nearest;
    const point face = scaled(nearest->normal, dot(nearest->normal, w->heading) > 0 ? -1 : 1);
    const bool sampled = is_cap || b->transfer->sampling == OPR_SAMPLING_NEAREST;
    const tinting tint = body_tint(b, inner);
    const point color = tinted(
        body_color(b, sampled ? body_value(b, inner, b->transfer->sampling) : level.value), tint);
    // Of a body's solids that start or end in one place, the outer is met first or last.
    double rank = 0;
    for (size_t i = 0; i < b->transfer->isosurface_count; i++) {
        const double other = b->transfer->isosurfaces[i].value;
        if (other != level.value)
            rank += entering
                        ? body_encloses(b, other, level.value)
                        : body_encloses(b, level.value, other) &&
                              body_encloses(b, other, body_value(b, inner, b->transfer->sampling));
    }
    add_surface(w, (surface){t + rank * 10 * same_place, tint.hidden ? 0 : 1 - level.transparency,
                             lit_color(w->lighting, b, p, w->heading, face, is_cap,
                                       entering == body_encloses(b, level.value, INFINITY) ? -1 : 1,
                                       color)});
}

static bool is_inside(const walk *w, const body *b, opr_isosurface level, double t)
{
    return body_encloses(b, level.value, body_value(b, position(w, t), b->transfer->sampling));
}

static void add_hits(walk *w, const body *b, passage through, double stop, opr_isosurface level)
{
    bool inside = is_inside(w, b, level, through.t_min);
    if (inside && through.t_min > 0)
        add_hit(w, b, level, through.t_min, true, true);
    const int steps = ceil((through.t_max - through.t_min) / w->step);
    for (int i = 0; i < steps; i++) {
        double before = through.t_min + i * w->step, beyond = fmin(before + w->step, through.t_max);
        if (is_inside(w, b, level, beyond) == inside)
            continue;
        for (int halving = 0; halving < 24; halving++) {
            const double middle = (before + beyond) / 2;
            *(is_inside(w, b, level, middle) == inside ? &before : &beyond) = middle;
        }
        inside = !inside;
        add_hit(w, b, level, beyond, inside, false);
    }
    if (inside && through.t_max < stop)
        add_hit(w, b, level, through.t_max, false, true);
}

static void project(const body *b, point p, double length, passage *so_far)
{
    const double value = body_value(b, p, b->transfer->sampling);
    const tinting tint = body_tint(b, p);
    const opr_mode mode = b->transfer->mode;
    if (!isfinite(value) || tint.hidden)
        return;
    const bool beats = !so_far->weight ||
                       (mode == OPR_MODE_MAXIMUM ? value > so_far->value : value < so_far->value);
    so_far->weight += length;
    const double share = mode == OPR_MODE_AVERAGE ? length / so_far->weight : beats;
    so_far->value = so_far->value * (1 - share) + value * share;
    so_far->tint.own = so_far->tint.own * (1 - share) + tint.own * share;
    so_far->tint.tint = plus(scaled(so_far->tint.tint, 1 - share), tint.tint, share);
}

// The projections so far. Returns their opacity.
static double projected(const walk *w, point *color)
{
    point dark = {1, 1, 1};
    double clear = 1;
    for (size_t i = 0; i < w->count; i++) {
        const passage *so_far = &w->passages[i];
        const double opacity = so_far->weight ? body_opacity(&w->bodies[i], so_far->value) : 0;
        const point c =
            scaled(tinted(body_color(&w->bodies[i], so_far->value), so_far->tint), opacity);
        dark = (point){dark.x * (1 - c.x), dark.y * (1 - c.y), dark.z * (1 - c.z)};
        clear *= 1 - opacity;
    }
    *color = plus((point){1, 1, 1}, dark, -1);
    return 1 - clear;
}

static void absorb(walk *w, point color, double opacity)
{
    point shown;
    const double covered = projected(w, &shown);
    w->color = plus(w->color, plus(shown, color, 1 - covered), w->transmittance * opacity);
    w->transmittance *= 1 - opacity;
}

static void take_step(walk *w, double t, double length)
{
    const point p = position(w, t);
    point sum = {0};
    double total = 0;
    for (size_t i = 0; i < w->count; i++) {
        const body *b = &w->bodies[i];
        passage *through = &w->passages[i];
        if (t < through->t_min || t > through->t_max || b->transfer->mode == OPR_MODE_ISO)
            continue;
        if (body_is_projection(b)) {
            project(b, p, length, through);
            continue;
        }
        const double extinction = body_extinction(b, p, b->transfer->sampling);
        const tinting tint = extinction > 0 ? body_tint(b, p) : (tinting){.hidden = true};
        if (tint.hidden)
            continue;
        const side *cut = through->cut;
        const double share =
            cut ? clamp01(2 - (dot(cut->normal, p) + cut->offset) / b->mean_spacing) : 0;
        const point color = tinted(body_color(b, body_value(b, p, b->transfer->sampling)), tint);
        sum = plus(sum,
                   lit_color(w->lighting, b, p, w->heading,
                             cut ? scaled(cut->normal, -1) : (point){0}, share, 0, color),
                   extinction);
        total += extinction;
    }
    if (total > 0)
        absorb(w, scaled(sum, 1 / total), 1 - exp(-total * length));
}

// Mixes the surfaces that lie where the first does, and returns how many there are.
static size_t absorb_surfaces(walk *w, const surface *first, const surface *end)
{
    const surface *s = first;
    point sum = {0};
    double total = 0;
    for (; s < end && s->t < first->t + same_place; s++) {
        const double extinction = fmin(-log1p(-s->opacity), 100);
        sum = plus(sum, s->color, extinction);
        total += extinction;
    }
    if (total > 0)
        absorb(w, scaled(sum, 1 / total), 1 - exp(-total));
    return s - first;
}

static int by_distance(const void *a, const void *b)
{
    const double x = ((const surface *)a)->t, y = ((const surface *)b)->t;
    return (x > y) - (x < y);
}

static void trace(walk *w, double stop, float pixel[4])
{
    double t = stop, last = 0;
    for (size_t i = 0; i < w->count; i++) {
        const body *b = &w->bodies[i];
        const passage through = w->passages[i] = passage_through(w, b, stop);
        if (through.t_min >= through.t_max)
            continue;
        t = fmin(t, through.t_min);
        last = fmax(last, through.t_max);
        add_surface(w, (surface){.t = through.t_min});
        add_surface(w, (surface){.t = through.t_max});
        for (size_t s = 0; b->transfer->mode == OPR_MODE_ISO && s < b->transfer->isosurface_count;
             s++)
            add_hits(w, b, through, stop, b->transfer->isosurfaces[s]);
    }
    qsort(w->surfaces, w->surface_count, sizeof *w->surfaces, by_distance);
    for (const surface *s = w->surfaces, *end = s + w->surface_count; s < end && s->t <= stop;) {
        const int steps = s->t <= last ? (int)ceil((s->t - t) / w->step) : 0;
        for (int i = 0; i < steps; i++)
            take_step(w, t + (s->t - t) * (i + 0.5) / steps, (s->t - t) / steps);
        t = fmax(t, s->t);
        s += absorb_surfaces(w, s, end);
    }
    point shown;
    const double covered = projected(w, &shown);
    w->color = plus(w->color, shown, w->transmittance);
    pixel[0] = w->color.x;
    pixel[1] = w->color.y;
    pixel[2] = w->color.z;
    pixel[3] = 1 - w->transmittance * (1 - covered);
}

static double distance_of_depth(const setup *camera, ray r, double depth)
{
    double near = 0, far = 100;
    for (int i = 0; i < 40; i++)
        *(depth_at(camera, r, (near + far) / 2) < depth ? &near : &far) = (near + far) / 2;
    return near;
}

static void render_pixel(const setup *camera, const opr_target *target, walk w, int index,
                         const float *depth, float *pixels)
{
    const ray r =
        ray_of(camera, index % target->width, index / target->width, target->width, target->height);
    w.origin = (point){r.origin[0], r.origin[1], r.origin[2]};
    w.heading = (point){r.direction[0], r.direction[1], r.direction[2]};
    for (int layer = 0; layer < target->layers.count; layer++) {
        const int at = layer * target->width * target->height + index;
        const uint8_t *c = target->layers.colors + 4 * at;
        if (c[3])
            add_surface(&w, (surface){distance_of_depth(camera, r, target->layers.depths[at]),
                                      c[3] / 255.0, scaled((point){c[0], c[1], c[2]}, 1.0 / c[3])});
    }
    trace(&w, distance_of_depth(camera, r, depth ? depth[index] : 1), pixels + 4 * index);
}

void reference_render(const setup *camera, const opr_scene *scene, const opr_target *target,
                      int steps_per_spacing, const bool *only)
{
    body bodies[OPR_MAX_INSTANCES];
    walk start = {
        .bodies = bodies, .count = scene->instance_count, .step = INFINITY, .transmittance = 1};
    for (size_t i = 0; i < start.count; i++) {
        bodies[i] = body_create(&scene->instances[i]);
        start.step = fmin(start.step, bodies[i].mean_spacing / steps_per_spacing);
    }
    const double *towards = scene->light_direction;
    light lighting = light_create(bodies, start.count, (point){towards[0], towards[1], towards[2]},
                                  &target->shadow);
    start.lighting = &lighting;
    for (int index = 0; index < target->width * target->height; index++) {
        if (only && !only[index])
            continue;
        render_pixel(camera, target, start, index, target->depth, target->pixels);
        if (target->second_pixels)
            render_pixel(camera, target, start, index, target->second_depth, target->second_pixels);
    }
    light_release(&lighting);
    for (size_t i = 0; i < start.count; i++)
        body_release(&bodies[i]);
}
