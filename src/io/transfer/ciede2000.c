// VTK's "Lab/CIEDE2000" colour space: two colours are joined by the shortest path, in CIEDE2000
// distance, through a lattice in the RGB cube.
#include "io/transfer/curve.h"

#include <math.h>

enum { SIDE = 17, SITES = SIDE * SIDE * SIDE, NEIGHBOURS = 27 };
enum { MAX_NODES = 256 }; // with more, neighbours are close enough to blend in Lab

#define DEGREE (M_PI / 180)

typedef struct lattice {
    double lab[SITES][3];
    double edges[SITES][NEIGHBOURS]; // zero until needed
    double distance[SITES];          // to the goal
    int next[SITES];                 // towards the goal
    int front[SITES], front_count;
} lattice;

static double chroma_weight(double chroma)
{
    const double power = pow(chroma / 25, 7);
    return sqrt(power / (power + 1));
}

// Sharma, Wu and Dalal, "The CIEDE2000 color-difference formula".
static double difference(const double p[3], const double q[3])
{
    const double gain = 1.5 - chroma_weight((hypot(p[1], p[2]) + hypot(q[1], q[2])) / 2) / 2;
    const double cp = hypot(gain * p[1], p[2]), cq = hypot(gain * q[1], q[2]), c = (cp + cq) / 2;
    const double hp = atan2(p[2], gain * p[1]);
    const double turn = remainder(atan2(q[2], gain * q[1]) - hp, 2 * M_PI);
    const double h = fmod(hp + turn / 2 + 2 * M_PI, 2 * M_PI);
    const double t = 1 - 0.17 * cos(h - 30 * DEGREE) + 0.24 * cos(2 * h) +
                     0.32 * cos(3 * h + 6 * DEGREE) - 0.2 * cos(4 * h - 63 * DEGREE);
    const double off_grey = pow((p[0] + q[0]) / 2 - 50, 2);
    const double light = (q[0] - p[0]) / (1 + 0.015 * off_grey / sqrt(20 + off_grey));
    const double chroma = (cq - cp) / (1 + 0.045 * c);
    const double hue = 2 * sqrt(cp * cq) * sin(turn / 2) / (1 + 0.015 * c * t);
    const double blue = 60 * DEGREE * exp(-pow((h / DEGREE - 275) / 25, 2));
    return sqrt(light * light + chroma * chroma + hue * hue -
                2 * chroma_weight(c) * sin(blue) * chroma * hue);
}

static const int strides[3] = {1, SIDE, SIDE *SIDE};

static int site_near(const double rgb[3])
{
    int site = 0;
    for (int i = 0; i < 3; i++)
        site += (int)lround(rgb[i] * (SIDE - 1)) * strides[i];
    return site;
}

static void color_of(int site, double rgb[3])
{
    for (int i = 0; i < 3; i++, site /= SIDE)
        rgb[i] = site % SIDE / (SIDE - 1.0);
}

// Returns -1 outside the cube.
static int neighbour(int site, int which)
{
    int other = 0;
    for (int i = 0; i < 3; i++, site /= SIDE, which /= 3) {
        const int at = site % SIDE + which % 3 - 1;
        if (at < 0 || at >= SIDE)
            return -1;
        other += at * strides[i];
    }
    return other;
}

static int take_nearest(lattice *grid)
{
    int best = 0;
    for (int i = 1; i < grid->front_count; i++)
        if (grid->distance[grid->front[i]] < grid->distance[grid->front[best]])
            best = i;
    const int site = grid->front[best];
    grid->front[best] = grid->front[--grid->front_count];
    return site;
}

static void reach_neighbours(lattice *grid, int site)
{
    for (int which = 0; which < NEIGHBOURS; which++) {
        const int other = neighbour(site, which);
        if (other < 0 || grid->distance[other] <= grid->distance[site])
            continue;
        double *edge = &grid->edges[site][which];
        if (*edge == 0)
            *edge = difference(grid->lab[site], grid->lab[other]);
        if (isinf(grid->distance[other]))
            grid->front[grid->front_count++] = other;
        if (grid->distance[site] + *edge < grid->distance[other]) {
            grid->distance[other] = grid->distance[site] + *edge;
            grid->next[other] = site;
        }
    }
}

// Dijkstra's search, from the goal back to the start.
static void search(lattice *grid, int start, int goal)
{
    for (int site = 0; site < SITES; site++)
        grid->distance[site] = site == goal ? 0 : INFINITY;
    grid->front_count = 0;
    for (int site = goal; site != start; site = take_nearest(grid))
        reach_neighbours(grid, site);
}

// VTK moves the two ends onto the lattice as well. Here they keep the file's colours.
static opr_status add_way(lattice *grid, opr_curve *curve, opr_node from, opr_node to,
                          opr_error *err)
{
    const int start = site_near(from.levels), goal = site_near(to.levels);
    if (start == goal || from.x == to.x)
        return OPR_OK;
    search(grid, start, goal);
    for (int site = grid->next[start]; site != goal; site = grid->next[site]) {
        const double t = 1 - grid->distance[site] / grid->distance[start];
        opr_node node = {opr_curve_between(curve, (opr_span){from.x, to.x}, t), .midpoint = 0.5};
        color_of(site, node.levels);
        OPR_TRY(opr_curve_add(curve, "RGBPoints", node, err));
    }
    return OPR_OK;
}

opr_status opr_curve_follow_ciede2000(opr_curve *curve, opr_error *err)
{
    const size_t count = curve->count;
    if (count > MAX_NODES)
        return OPR_OK;
    lattice *grid = calloc(1, sizeof *grid);
    if (!grid)
        return opr_fail_memory(err, sizeof *grid, "a colour map");
    for (int site = 0; site < SITES; site++) {
        double rgb[3];
        color_of(site, rgb);
        opr_rgb_to_lab(rgb, grid->lab[site]);
    }
    opr_status status = OPR_OK;
    for (size_t i = 1; i < count && status == OPR_OK; i++)
        status = add_way(grid, curve, curve->nodes[i - 1], curve->nodes[i], err);
    free(grid);
    opr_curve_sort(curve);
    return status;
}
