#include "render/reference/body.h"

#include "core/grid.h"
#include <stdlib.h>

lattice lattice_create(int x, int y, int z)
{
    const size_t count = (size_t)x * y * z;
    require(count > 0);
    const lattice self = {{x, y, z}, calloc(count, sizeof(double))};
    require(self.at);
    return self;
}

static int within(int index, int size)
{
    return index < 0 ? 0 : index < size ? index : size - 1;
}

double *lattice_node(const lattice *self, int x, int y, int z)
{
    const int *n = self->size;
    return &self->at[(within(z, n[2]) * n[1] + within(y, n[1])) * n[0] + within(x, n[0])];
}

// Returns how many nodes from `first` on have a weight.
static int weigh(double index, opr_sampling sampling, int *first, double weights[4])
{
    const double f = index - floor(index), g = 1 - f;
    if (sampling == OPR_SAMPLING_CUBIC) {
        *first = (int)floor(index) - 1;
        weights[0] = g * g * g / 6;
        weights[1] = 2 / 3.0 - f * f + f * f * f / 2;
        weights[2] = 2 / 3.0 - g * g + g * g * g / 2;
        weights[3] = f * f * f / 6;
        return 4;
    }
    const bool nearest = sampling == OPR_SAMPLING_NEAREST;
    *first = (int)floor(nearest ? index + 0.5 : index);
    weights[0] = nearest ? 1 : g;
    weights[1] = f;
    return nearest ? 1 : 2;
}

double lattice_sample(const lattice *self, point index, opr_sampling sampling)
{
    int x = 0, y = 0, z = 0;
    double wx[4], wy[4], wz[4], sum = 0;
    weigh(index.x, sampling, &x, wx);
    weigh(index.y, sampling, &y, wy);
    const int count = weigh(index.z, sampling, &z, wz);
    for (int k = 0; k < count; k++)
        for (int j = 0; j < count; j++)
            for (int i = 0; i < count; i++)
                sum += wx[i] * wy[j] * wz[k] * *lattice_node(self, x + i, y + j, z + k);
    return sum;
}

static size_t node_count(const lattice *self)
{
    return (size_t)self->size[0] * self->size[1] * self->size[2];
}

static lattice read_values(const opr_volume *volume, int channel, int frame)
{
    const opr_volume_params *h = opr_volume_header(volume);
    const lattice self = lattice_create(h->size[0], h->size[1], h->size[2]);
    void *voxels = malloc(node_count(&self) * sizeof(double));
    const opr_region all = {
        .size = {h->size[0], h->size[1], h->size[2]}, .channel = channel, .frame = frame};
    assert_ok(opr_volume_read(volume, &all, voxels, &err));
    opr_voxels_widen(h->type, voxels, 0, node_count(&self), self.at);
    for (size_t i = 0; i < node_count(&self); i++)
        self.at[i] = self.at[i] * h->slope + h->intercept;
    free(voxels);
    return self;
}

// The mean of the valid voxels on the smallest cube around a place that has any.
static double stand_in(const lattice *from, int x, int y, int z)
{
    for (int r = 1; r <= 3; r++) {
        double sum = 0, total = 0;
        const int n = 2 * r + 1;
        for (int i = 0; i < n * n * n; i++) {
            const int d[3] = {i % n - r, i / n % n - r, i / n / n - r};
            const int at[3] = {x + d[0], y + d[1], z + d[2]};
            bool counts = isfinite(*lattice_node(from, at[0], at[1], at[2]));
            for (int axis = 0; axis < 3; axis++)
                counts &= within(at[axis], from->size[axis]) == at[axis];
            if (counts) {
                const double weight = pow(d[0] * d[0] + d[1] * d[1] + d[2] * d[2], -2);
                sum += weight * *lattice_node(from, at[0], at[1], at[2]);
                total += weight;
            }
        }
        if (total > 0)
            return sum / total;
    }
    return NAN;
}

static lattice with_stand_ins(const lattice *from)
{
    const int *n = from->size;
    const lattice self = lattice_create(n[0], n[1], n[2]);
    for (int i = 0; i < n[0] * n[1] * n[2]; i++)
        self.at[i] = isfinite(from->at[i])
                         ? from->at[i]
                         : stand_in(from, i % n[0], i / n[0] % n[1], i / n[0] / n[1]);
    return self;
}

static void read_all(body *self)
{
    const opr_instance *instance = self->instance;
    const bool rgb = instance->channel == OPR_CHANNEL_RGB;
    self->values = read_values(instance->volume, rgb ? 0 : instance->channel, instance->frame);
    for (int c = 0; c < 3 && rgb; c++) {
        self->colors[c] = read_values(instance->volume, c, instance->frame);
        for (size_t i = 0; i < node_count(&self->values); i++)
            self->values.at[i] = fmax(self->values.at[i], self->colors[c].at[i]);
    }
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < node_count(&self->values); i++) {
        low = fmin(low, self->values.at[i]);
        high = fmax(high, self->values.at[i]);
    }
    self->range = high - low;
    self->voxels = self->values;
    self->values = with_stand_ins(&self->voxels);
    const opr_volume_params *h = opr_volume_header(instance->volume);
    self->white = fmax(h->type == OPR_U8 ? 255 * h->slope + h->intercept : high, 1);
    const opr_label_map *map = instance->labels;
    if (map) {
        self->labels = read_values(map->volume, map->channel, map->frame);
        require(opr_matrix_invert(opr_matrix_of(opr_volume_header(map->volume)->index_to_lps),
                                  &self->to_label_index));
    }
}

static point row_of(const double m[16], int row)
{
    return (point){m[row], m[4 + row], m[8 + row]};
}

static point mapped(const double m[16], point p)
{
    return (point){dot(row_of(m, 0), p) + m[12], dot(row_of(m, 1), p) + m[13],
                   dot(row_of(m, 2), p) + m[14]};
}

static void find_differences(body *self)
{
    const int *n = self->values.size;
    for (int axis = 0; axis < 3; axis++) {
        const int dx = axis == 0, dy = axis == 1, dz = axis == 2;
        self->gradients[axis] = lattice_create(n[0], n[1], n[2]);
        for (int i = 0; i < n[0] * n[1] * n[2]; i++) {
            const int x = i % n[0], y = i / n[0] % n[1], z = i / n[0] / n[1];
            self->gradients[axis].at[i] = (*lattice_node(&self->values, x + dx, y + dy, z + dz) -
                                           *lattice_node(&self->values, x - dx, y - dy, z - dz)) /
                                          2;
        }
    }
}

static void add_side(body *self, point normal, double offset)
{
    self->sides[self->side_count++] = (side){unit(normal), offset / sqrt(dot(normal, normal))};
}

static void add_sides(body *self)
{
    const opr_instance *instance = self->instance;
    for (int axis = 0; axis < 3; axis++) {
        const point row = row_of(self->to_index.m, axis);
        add_side(self, row, self->to_index.m[12 + axis] + 0.5);
        add_side(self, scaled(row, -1),
                 self->values.size[axis] - 0.5 - self->to_index.m[12 + axis]);
    }
    for (int axis = 0; axis < 3 && instance->crop; axis++) {
        const point along = {axis == 0, axis == 1, axis == 2};
        add_side(self, along, -instance->crop->low_mm[axis]);
        add_side(self, scaled(along, -1), instance->crop->high_mm[axis]);
    }
    for (size_t i = 0; i < instance->clip_plane_count; i++) {
        const opr_clip_plane *plane = &instance->clip_planes[i];
        add_side(self, (point){plane->normal[0], plane->normal[1], plane->normal[2]},
                 plane->offset);
    }
}

body body_create(const opr_instance *instance)
{
    const opr_volume_params *h = opr_volume_header(instance->volume);
    body self = {.instance = instance,
                 .transfer = opr_transfer_describe(instance->transfer),
                 .mean_spacing = (h->spacing_mm[0] + h->spacing_mm[1] + h->spacing_mm[2]) / 3};
    require(opr_matrix_invert(opr_matrix_of(h->index_to_lps), &self.to_index));
    read_all(&self);
    find_differences(&self);
    add_sides(&self);
    return self;
}

void body_release(body *self)
{
    free(self->values.at);
    free(self->voxels.at);
    free(self->labels.at);
    for (int i = 0; i < 3; i++) {
        free(self->gradients[i].at);
        free(self->colors[i].at);
    }
}

double body_value(const body *self, point p, opr_sampling sampling)
{
    const point at = mapped(self->to_index.m, p);
    return isfinite(lattice_sample(&self->voxels, at, OPR_SAMPLING_NEAREST))
               ? lattice_sample(&self->values, at, sampling)
               : NAN;
}

bool body_encloses(const body *self, double isovalue, double value)
{
    const double *background = self->transfer->iso_background;
    return background && isovalue < *background ? value <= isovalue : value >= isovalue;
}

static opr_sampling at_least_linear(opr_sampling sampling)
{
    return sampling == OPR_SAMPLING_NEAREST ? OPR_SAMPLING_LINEAR : sampling;
}

point body_gradient(const body *self, point p, opr_sampling sampling)
{
    point sum = {0};
    for (int axis = 0; axis < 3; axis++)
        sum = plus(sum, row_of(self->to_index.m, axis),
                   lattice_sample(&self->gradients[axis], mapped(self->to_index.m, p),
                                  at_least_linear(sampling)));
    return scaled(sum, self->mean_spacing);
}

// Of points that are a value and then `levels` numbers.
static double curve_at(const void *points, size_t count, int levels, int level, bool logarithmic,
                       double value)
{
    const double *first = points, *last = first + (count - 1) * (levels + 1);
    if (value < *first)
        return first[1 + level];
    for (const double *a = first, *b = a + levels + 1; a < last; a = b, b += levels + 1)
        if (value < *b) {
            const double t =
                logarithmic ? log(value / *a) / log(*b / *a) : (value - *a) / (*b - *a);
            return a[1 + level] * (1 - t) + b[1 + level] * t;
        }
    return last[1 + level];
}

double body_opacity(const body *self, double value)
{
    const opr_transfer_params *f = self->transfer;
    return isfinite(value) ? curve_at(f->opacity, f->opacity_count, 1, 0, f->logarithmic, value)
                           : 0;
}

point body_color(const body *self, double value)
{
    const opr_transfer_params *f = self->transfer;
    double rgb[3];
    for (int c = 0; c < 3; c++)
        rgb[c] = curve_at(f->color, f->color_count, 3, c, f->logarithmic, value);
    return (point){rgb[0], rgb[1], rgb[2]};
}

double body_extinction(const body *self, point p, opr_sampling sampling)
{
    const opr_transfer_params *f = self->transfer;
    double opacity = body_opacity(self, body_value(self, p, sampling));
    if (opacity > 0 && f->gradient_opacity_count > 1) {
        const point g = body_gradient(self, p, sampling);
        opacity *= curve_at(f->gradient_opacity, f->gradient_opacity_count, 1, 0, false,
                            fmin(sqrt(dot(g, g)), self->range / 4));
    }
    return -log1p(-opacity) / f->opacity_unit_mm;
}

static double brightness(point color)
{
    return fmax(color.x, fmax(color.y, color.z));
}

static opr_label_style style_at(const body *self, point p)
{
    const opr_label_map *map = self->instance->labels;
    const point at = mapped(self->to_label_index.m, p);
    const int *n = self->labels.size;
    const bool inside = fmin(at.x, fmin(at.y, at.z)) >= -0.5 && at.x <= n[0] - 0.5 &&
                        at.y <= n[1] - 0.5 && at.z <= n[2] - 0.5;
    opr_label_style style = {
        inside ? llround(lattice_sample(&self->labels, at, OPR_SAMPLING_NEAREST)) : 0,
        map->others,
        {0}};
    for (size_t i = 0; i < map->style_count; i++)
        style = map->styles[i].label == style.label ? map->styles[i] : style;
    if (style.effect == OPR_LABEL_AUTOMATIC) {
        style.effect = style.label ? OPR_LABEL_COLORED : OPR_LABEL_PLAIN;
        opr_label_color(style.label, style.rgb);
    }
    return style;
}

tinting body_tint(const body *self, point p)
{
    tinting found = {.own = 1};
    if (self->colors[0].at) {
        const bool nearest = self->transfer->sampling == OPR_SAMPLING_NEAREST;
        double rgb[3];
        for (int c = 0; c < 3; c++)
            rgb[c] = clamp01(lattice_sample(&self->colors[c], mapped(self->to_index.m, p),
                                            nearest ? OPR_SAMPLING_NEAREST : OPR_SAMPLING_LINEAR) /
                             self->white);
        found = (tinting){.tint = {rgb[0], rgb[1], rgb[2]}};
    }
    if (!self->labels.at)
        return found;
    const opr_label_style style = style_at(self, p);
    if (style.effect == OPR_LABEL_COLORED)
        found = (tinting){.tint = scaled((point){style.rgb[0], style.rgb[1], style.rgb[2]},
                                         found.own + brightness(found.tint))};
    found.hidden = style.effect == OPR_LABEL_HIDDEN;
    return found;
}

point tinted(point color, tinting with)
{
    return plus(scaled(color, with.own), with.tint, brightness(color));
}
