#include "viewer/tools/curve.h"

#include "base/vector.h"

#include <string.h>

enum { FEW_POINTS = 16 };

static void read_point(const opr_transfer_params *property, int levels, size_t index, double out[4])
{
    out[0] = levels == 1 ? property->opacity[index].value : property->color[index].value;
    for (int i = 0; i < levels; i++)
        out[1 + i] = levels == 1 ? property->opacity[index].opacity : property->color[index].rgb[i];
}

// How far a point lies from the curve. Faint opacity adds up along a ray, so it counts for more.
static double error_of(const curve *self, bool logarithmic, const double point[4])
{
    int next = 1;
    while (next + 1 < self->count && *self->points[next] < *point)
        next++;
    const double *a = self->points[next - 1], *b = self->points[next];
    if (*point == *a || *point == *b)
        return 0;
    const double share = span_share((double[]){*a, *b}, logarithmic, *point);
    double error = 0;
    for (int i = 1; i <= self->levels; i++) {
        const double level = a[i] + share * (b[i] - a[i]);
        error = fmax(error, self->levels == 1 ? 2 * fabs(sqrt(level) - sqrt(point[i]))
                                              : fabs(level - point[i]));
    }
    return error;
}

curve curve_of(const opr_transfer_params *property, int levels, bool is_edited)
{
    const size_t count = levels == 1 ? property->opacity_count : property->color_count;
    curve self = {.levels = levels};
    if (count <= (is_edited ? MAX_CURVE_POINTS : FEW_POINTS)) {
        for (; (size_t)self.count < count; self.count++)
            read_point(property, levels, (size_t)self.count, self.points[self.count]);
        return self;
    }
    read_point(property, levels, 0, self.points[self.count++]);
    read_point(property, levels, count - 1, self.points[self.count++]);
    while (self.count < FEW_POINTS) {
        double worst[4] = {0}, point[4] = {0}, most = 0.04;
        for (size_t i = 1; i + 1 < count; i += 1 + count / 512) {
            read_point(property, levels, i, point);
            const double error = error_of(&self, property->logarithmic, point);
            if (error > most) {
                most = error;
                memcpy(worst, point, sizeof worst);
            }
        }
        if (most == 0.04)
            break;
        curve_insert(&self, *worst, worst + 1);
    }
    return self;
}

int curve_insert(curve *self, double value, const double *levels)
{
    if (self->count == MAX_CURVE_POINTS)
        return -1;
    int index = self->count++;
    for (; index > 0 && *self->points[index - 1] > value; index--)
        memcpy(self->points[index], self->points[index - 1], sizeof *self->points);
    self->points[index][0] = value;
    memcpy(self->points[index] + 1, levels, (size_t)self->levels * sizeof *levels);
    return index;
}

void curve_remove(curve *self, int index)
{
    if (self->count > 1)
        memmove(self->points[index], self->points + index + 1,
                (size_t)(--self->count - index) * sizeof *self->points);
}

void curve_move(curve *self, int index, double value)
{
    *self->points[index] = clamp(value, index ? *self->points[index - 1] : -FARTHEST_MM,
                                 index + 1 < self->count ? *self->points[index + 1] : FARTHEST_MM);
}
