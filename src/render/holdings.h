// What the back end holds for a scene's instances, and keeping that up to date.
#ifndef OPR_RENDER_HOLDINGS_H
#define OPR_RENDER_HOLDINGS_H

#include "core/derived.h"
#include "render/backend.h"

// Instances share the grids of colours and labels. Each has its values to itself, since the cell
// maps that go with those depend on its function.
typedef enum opr_role { OPR_ROLE_VALUES, OPR_ROLE_COLOR, OPR_ROLE_LABELS } opr_role;

// One of the back end's slots. A serial or a fingerprint of 0 means nothing.
typedef struct opr_holding {
    uint64_t volume_serial;
    int channel, frame;
    opr_role role;
    bool is_used, is_needed; // the slot may have memory; the scene at hand needs it

    opr_grid *grid;
    opr_grid measured; // the same, with its range known even if it lies on the device
    opr_units units;
    opr_medium medium;
    opr_label_list labels;

    // For values.
    opr_table *table;
    uint64_t transfer_serial;
    double step_mm, default_step_voxels;
    opr_rgba *styles;
    const opr_rgba *styles_on_device;
    uint64_t styles_fingerprint;
} opr_holding;

typedef struct opr_holdings {
    opr_holding slots[OPR_SLOTS];
} opr_holdings;

// What one instance uses. All but the values may be NULL.
typedef struct opr_held_instance {
    opr_holding *values, *colors[3], *labels;
} opr_held_instance;

typedef struct opr_held {
    opr_held_instance instances[OPR_MAX_INSTANCES];
    double step_mm;
} opr_held;

// Loads what a resolved scene needs and, unless it is empty, lets go of the rest.
opr_status opr_holdings_update(opr_holdings *self, opr_device *device, const opr_scene *scene,
                               opr_held *out, opr_error *err);

// Frees the host's side alone.
void opr_holdings_release(opr_holdings *self);

// Adds bytes to a fingerprint that starts from any number (FNV-1a).
static inline uint64_t opr_fingerprint(uint64_t so_far, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        so_far = (so_far ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    return so_far;
}
#define OPR_FINGERPRINT(so_far, value) opr_fingerprint(so_far, &(value), sizeof(value))

#endif
