#include "render/reference/light.h"

#include <stdlib.h>

enum { LEVELS = 5, MARGIN = 2 };
static const double densest = 2.5; // optical depth across a texel, in base 2

// Nodes lie at the centres of texels, and one more lies beyond each side.
static point node_at(int index, const int size[3])
{
    const int x = index % size[0], y = index / size[0] % size[1], z = index / size[0] / size[1];
    return (point){x - 0.5, y - 0.5, z - 0.5};
}

static double level_at(const lattice *level, point p, double step)
{
    return lattice_sample(level, plus((point){0.5, 0.5, 0.5}, p, 1 / step), OPR_SAMPLING_LINEAR);
}

static point corner(int i)
{
    return (point){i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1};
}

static double kept_share(const light *self, const body *of, point p)
{
    double kept = !body_tint(of, p).hidden;
    for (const side *s = of->sides; s < of->sides + of->side_count; s++)
        kept *= clamp01(0.5 + 2 * (dot(s->normal, p) + s->offset) / self->texel_mm);
    return kept;
}

static double density_of(const light *self, const body *of, point centre)
{
    const opr_transfer_params *transfer = of->transfer;
    const bool is_iso = transfer->mode == OPR_MODE_ISO;
    const opr_sampling sampling =
        transfer->sampling == OPR_SAMPLING_CUBIC ? OPR_SAMPLING_LINEAR : transfer->sampling;
    double sum = 0, inside[OPR_MAX_ISOSURFACES] = {0};
    for (int i = 0; i < 8; i++) {
        const point p =
            plus(self->origin, plus(centre, corner(i), is_iso ? 0.5 : 0.25), self->texel_mm);
        const double kept = kept_share(self, of, p) / 8;
        if (!is_iso && kept > 0)
            sum += kept * fmin(body_extinction(of, p, sampling) * self->texel_mm / M_LN2, densest);
        for (size_t s = 0; is_iso && s < transfer->isosurface_count; s++)
            inside[s] +=
                body_encloses(of, transfer->isosurfaces[s].value, body_value(of, p, sampling))
                    ? kept
                    : 0;
    }
    for (size_t s = 0; is_iso && s < transfer->isosurface_count; s++) {
        const double passes = transfer->isosurfaces[s].transparency;
        sum += passes > 0 ? -4 * inside[s] * (1 - inside[s]) * log2(passes) : inside[s] * densest;
    }
    return sum;
}

static double along_cone(const lattice levels[LEVELS], int count, point p, point direction)
{
    double tau = 0, distance = 0.5;
    for (int level = 0; level < count; level++)
        for (int i = 0; i < 8; i++) {
            const double step = 1 << level;
            tau += step * level_at(&levels[level], plus(p, direction, distance + step / 2), step);
            distance += step;
        }
    return exp2(-tau);
}

static double past_geometry(const opr_shadow_map *map, point p)
{
    double at[4], passed = 1;
    for (int row = 0; row < 4 && map->layers.count; row++) {
        const float *m = map->matrix + row;
        at[row] = m[0] * p.x + m[4] * p.y + m[8] * p.z + m[12];
    }
    for (int i = 0; i < map->layers.count; i++) {
        const int x = floor(at[0] / at[3] * map->width), y = floor(at[1] / at[3] * map->height);
        const int index = (i * map->height + y) * map->width + x;
        if (x >= 0 && x < map->width && y >= 0 && y < map->height &&
            map->layers.depths[index] < fmin(at[2] / at[3], 1))
            passed *= map->layers.colors ? 1 - map->layers.colors[4 * index + 3] / 255.0 : 0;
    }
    return passed;
}

static void find_reach(light *self, const lattice levels[LEVELS], const opr_shadow_map *map)
{
    const int *n = levels[0].size;
    self->ambient = lattice_create(n[0], n[1], n[2]);
    self->direct = lattice_create(n[0], n[1], n[2]);
    for (int node = 0; node < n[0] * n[1] * n[2]; node++) {
        const point p = node_at(node, n);
        double open = 0, past = 0;
        for (int i = 0; i < 8; i++) {
            open += along_cone(levels, 3, p, unit(corner(i)));
            past +=
                past_geometry(map, plus(self->origin, plus(p, corner(i), 0.5), self->texel_mm)) / 8;
        }
        for (int i = 0; i < 6; i++)
            open += along_cone(levels, 3, p,
                               scaled((point){i / 2 == 0, i / 2 == 1, i / 2 == 2}, i % 2 ? 1 : -1));
        self->ambient.at[node] = fmin(0.25 + 2.1 * open / 14, 1);
        self->direct.at[node] = past * along_cone(levels, LEVELS, p, self->direction);
    }
}

// Returns whether anything is lit with shadows.
static bool lay_out(light *self, const body *bodies, size_t count, int size[3])
{
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    bool wanted = false;
    self->texel_mm = INFINITY;
    for (const body *b = bodies; b < bodies + count; b++) {
        if (body_is_projection(b))
            continue;
        double from[3], to[3];
        opr_volume_bounds(b->instance->volume, from, to);
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = fmin(low[axis], from[axis]);
            high[axis] = fmax(high[axis], to[axis]);
        }
        self->texel_mm = fmin(self->texel_mm, b->mean_spacing);
        wanted |= b->transfer->lighting == OPR_LIGHTING_SHADOWS;
    }
    for (int axis = 0; axis < 3; axis++)
        self->texel_mm = fmax(self->texel_mm, (high[axis] - low[axis]) / 128);
    for (int axis = 0; axis < 3 && wanted; axis++)
        size[axis] = (int)ceil((high[axis] - low[axis]) / self->texel_mm - 1e-3) + 2 * MARGIN;
    self->origin =
        plus((point){low[0], low[1], low[2]}, (point){1, 1, 1}, -MARGIN * self->texel_mm);
    return wanted;
}

light light_create(const body *bodies, size_t count, point direction, const opr_shadow_map *map)
{
    light self = {.direction = unit(direction)};
    int size[3] = {0, 0, 0};
    if (!lay_out(&self, bodies, count, size))
        return self;
    lattice levels[LEVELS];
    for (int level = 0; level < LEVELS; level++) {
        const double step = 1 << level;
        levels[level] = lattice_create(ceil(size[0] / step) + 2, ceil(size[1] / step) + 2,
                                       ceil(size[2] / step) + 2);
        const int *n = levels[level].size;
        for (int node = 0; node < n[0] * n[1] * n[2]; node++) {
            const point p = scaled(node_at(node, n), step);
            double density = level ? level_at(&levels[level - 1], p, step / 2) : 0;
            for (size_t b = 0; b < count && !level; b++)
                density += body_is_projection(&bodies[b]) ? 0 : density_of(&self, &bodies[b], p);
            levels[level].at[node] = fmin(density, densest);
        }
    }
    find_reach(&self, levels, map);
    for (int level = 0; level < LEVELS; level++)
        free(levels[level].at);
    return self;
}

void light_release(light *self)
{
    free(self->ambient.at);
    free(self->direct.at);
}

static point with_light(point color, double diffuse, double highlight)
{
    const point c = plus((point){highlight, highlight, highlight}, color, diffuse);
    return (point){clamp01(c.x), clamp01(c.y), clamp01(c.z)};
}

point lit_color(const light *self, const body *of, point p, point heading, point face, double share,
                double outwards, point color)
{
    const opr_material m = of->transfer->material;
    if (of->transfer->lighting == OPR_LIGHTING_OFF)
        return color;
    point g = scaled(body_gradient(of, p, of->transfer->sampling), 64 / of->range);
    const bool known = isfinite(dot(g, g));
    g = scaled(g, outwards ? outwards : dot(g, heading) > 0 ? -1 : 1);
    if (of->transfer->lighting == OPR_LIGHTING_PHONG) {
        const double own = known ? fabs(dot(g, heading)) / sqrt(dot(g, g) + 1e-12) : 1;
        const double facing = own * (1 - share) - dot(face, heading) * share;
        return with_light(color, m.ambient + m.diffuse * facing,
                          m.specular * pow(fmax(facing, 0), m.specular_power));
    }
    const point n = known
                        ? plus(scaled(face, share), g, (1 - share) / sqrt(dot(g, g) + 0.05 * 0.05))
                        : scaled(heading, -1);
    const point at = plus(scaled(plus(p, self->origin, -1), 1 / self->texel_mm), n, 1.5);
    const double ambient = level_at(&self->ambient, at, 1), direct = level_at(&self->direct, at, 1);
    const double fog = 0.6 * (1 - dot(n, n));
    const double fill = 0.75 * m.ambient + 0.35 * m.diffuse * (fog - dot(n, heading));
    const double key =
        0.25 * m.ambient + 0.75 * m.diffuse * (fog + fmax(dot(n, self->direction), 0));
    const double gloss =
        pow(clamp01(dot(n, unit(plus(self->direction, heading, -1)))), m.specular_power);
    return with_light(color, ambient * fill + direct * key, direct * m.specular * gloss);
}
