#include "core/tally.h"

#include <stdlib.h>

enum { LANES = 4 };

size_t opr_count_shares(const opr_grid *grid)
{
    const size_t threads = (size_t)opr_thread_count(), worthwhile = grid->count / OPR_LEAST_SHARE;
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

typedef struct tally {
    const opr_grid *grid;
    size_t shares;
    uint64_t *counts;
    atomic_bool lacks_memory;
} tally;

static void tally_share(void *user, size_t share)
{
    tally *self = user;
    const opr_grid *grid = self->grid;
    const size_t first = opr_share_start(grid, share, self->shares),
                 end = opr_share_start(grid, share + 1, self->shares);
    const size_t values = grid->type == OPR_U8 ? UINT8_MAX + 1 : OPR_TALLY_VALUES;
    uint32_t(*lanes)[LANES] = calloc(values, sizeof *lanes);
    if (!lanes) {
        self->lacks_memory = true;
        return;
    }
    if (grid->type == OPR_U8)
        tally_bytes(grid->voxels, first, end, lanes);
    else
        tally_words(grid->voxels, first, end, lanes);
    for (size_t bits = 0; bits < values; bits++) {
        uint32_t sum = 0;
        for (size_t lane = 0; lane < LANES; lane++)
            sum += lanes[bits][lane];
        if (sum)
            __atomic_fetch_add(&self->counts[bits], sum, __ATOMIC_RELAXED);
    }
    free(lanes);
}

bool opr_tally_add(const opr_grid *grid, uint64_t *counts)
{
    tally all = {.grid = grid, .shares = opr_count_shares(grid)};
    all.counts = counts;
    opr_parallel_for(all.shares, 1, tally_share, &all);
    return !all.lacks_memory;
}
