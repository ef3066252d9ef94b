// Where a renderer collects the bricks that volumes have read for it in the background. Either side
// may be destroyed first.
#ifndef OPR_RENDER_OUTOFCORE_INBOX_H
#define OPR_RENDER_OUTOFCORE_INBOX_H

#include "render/outofcore/brick.h"

typedef struct opr_inbox opr_inbox;

typedef struct opr_delivery {
    opr_background_job job;
    opr_inbox *inbox;
    double posted_ms;
    uint64_t render; // that asked for it

    // What it is for.
    int grid;
    uint32_t page;
    uint64_t table_serial;

    bool is_read; // it is dropped unread if it is no longer of use
    opr_brick brick;
} opr_delivery;

opr_status opr_inbox_create(opr_inbox **out, opr_error *err);

// Does not wait for the reads that are under way. It accepts NULL.
void opr_inbox_close(opr_inbox *self);

// Orders from earlier renders are dropped if they have waited long.
void opr_inbox_begin_render(opr_inbox *self, uint64_t render);

// Takes over a delivery from calloc(), which then comes back exactly once.
void opr_inbox_order(opr_inbox *self, const opr_volume *volume, opr_delivery *delivery);

// Waits up to so long for one, and gives NULL if none has come.
opr_delivery *opr_inbox_take(opr_inbox *self, int wait_ms);
void opr_delivery_destroy(opr_delivery *delivery);

#endif
