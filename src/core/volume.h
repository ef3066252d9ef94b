// A volume: a header, and a reader of regions.
#ifndef OPR_CORE_VOLUME_H
#define OPR_CORE_VOLUME_H

#include "core/background.h"
#include "core/grid.h"

#include <pthread.h>

// See grid_cache.h.
typedef struct opr_kept_grid {
    opr_grid *grid;
    int channel, frame;
} opr_kept_grid;

enum { OPR_KEPT_DERIVED = OPR_MAX_INSTANCES, OPR_KEPT_GRIDS };

struct opr_volume {
    opr_volume_params header, shown_header; // the second has no facts
    opr_team team;
    opr_volume_facts *facts;
    opr_level levels[OPR_MAX_LEVELS];
    int summary_level;
    opr_volume *summary;            // see levels.h; NULL unless that level is above 0
    struct opr_chunk_cache *chunks; // NULL unless it is streamed from a reader
    opr_background background;
    uint64_t serial;
    void *copy;               // of the caller's voxels, packed, unless they are borrowed
    int64_t given_strides[5]; // of what is copied
    struct opr_edit *edits;   // see update.h
    size_t edit_count;

    pthread_mutex_t reading; // guards the reader and `ahead`; whoever needs both takes it second
    pthread_mutex_t lock;    // guards `kept`
    opr_kept_grid kept[OPR_KEPT_GRIDS], ahead[OPR_KEPT_GRIDS]; // by channel, wrapping around
};

// The header with its facts, or NULL for no volume.
static inline const opr_volume_params *opr_full_header(const opr_volume *volume)
{
    return volume ? &volume->header : NULL;
}

// To its users a volume is constant; only the locks and the grids behind them change.
static inline opr_volume *opr_volume_insides(const opr_volume *volume)
{
    return (opr_volume *)(uintptr_t)volume;
}

// A number that no other volume or transfer function has had. Caches compare these, because a
// new object can reuse the address of a destroyed one.
uint64_t opr_next_serial(void);
uint64_t opr_volume_serial(const opr_volume *volume);

opr_status opr_volume_check_grid(const opr_volume *volume, int channel, int frame, opr_error *err);
opr_status opr_volume_check_on_host(const opr_volume *volume, opr_error *err);

// Of one channel of one time point: a box of it, or all.
size_t opr_box_bytes(const opr_volume_params *header, const int64_t size[3]);
size_t opr_grid_bytes(const opr_volume_params *header);
opr_status opr_volume_check_region(const opr_volume *volume, const opr_region *region,
                                   opr_error *err);

// For a caller that holds `reading`.
opr_status opr_volume_read_locked(const opr_volume_params *header, const opr_region *region,
                                  void *voxels, opr_error *err);

static inline int opr_kept_channels(const opr_volume_params *header)
{
    return header->channels < OPR_MAX_INSTANCES ? header->channels : OPR_MAX_INSTANCES;
}

// The length of the diagonal of the volume's world-aligned box.
double opr_volume_diagonal_mm(const opr_volume *volume);

#endif
