#include "core/tally.h"

#include <omp.h>
#include <stdlib.h>

enum { LANES = 4 };

size_t opr_count_shares(const opr_grid *grid)
{
    const size_t threads = (size_t)omp_get_max_threads(),
                 worthwhile = grid->count / OPR_LEAST_SHARE;
    const size_t wanted = threads < worthwhile ? threads : worthwhile;
    const size_t needed = grid->count / INT32_MAX + 1;
    return wanted > needed ? wanted : needed;
}

size_t opr_share_start(const opr_grid *grid, size_t share, size_t shares)
{
    return share == shares ? grid->count : grid->count / shares * share;
}

// Neighbours go to different lanes. In a flat background each increment would otherwise wait for
// the one before.
#define DEFINE_TALLY(name, type)                                                                   \
    static void name(const type voxels[], size_t first, size_t end, uint32_t lanes[][LANES])       \
    {                                                                                              \
        for (; first + LANES <= end; first += LANES)                                               \
            for (size_t lane = 0; lane < LANES; lane++)                                            \
                lanes[voxels[first + lane]][lane]++;                                               \
        for (; first < end; first++)                                                               \
            lanes[voxels[first]][0]++;                                                             \
    }

DEFINE_TALLY(tally_bytes, uint8_t)
DEFINE_TALLY(tally_words, uint16_t)

static bool tally_share(const opr_grid *grid, size_t first, size_t end, uint64_t *counts)
{
    const size_t values = grid->type == OPR_U8 ? UINT8_MAX + 1 : OPR_TALLY_VALUES;
    uint32_t(*lanes)[LANES] = calloc(values, sizeof *lanes);
    if (!lanes)
        return false;
    if (grid->type == OPR_U8)
        tally_bytes(grid->voxels, first, end, lanes);
    else
        tally_words(grid->voxels, first, end, lanes);
    for (size_t bits = 0; bits < values; bits++) {
        uint32_t sum = 0;
        for (size_t lane = 0; lane < LANES; lane++)
            sum += lanes[bits][lane];
        if (sum) {
#pragma omp atomic
            counts[bits] += sum;
        }
    }
    free(lanes);
    return true;
}

bool opr_tally_add(const opr_grid *grid, uint64_t *counts)
{
    const size_t shares = opr_count_shares(grid);
    bool complete = true;
#pragma omp parallel for reduction(& : complete) if (shares > 1)
    for (size_t i = 0; i < shares; i++)
        complete &= tally_share(grid, opr_share_start(grid, i, shares),
                                opr_share_start(grid, i + 1, shares), counts);
    return complete;
}
