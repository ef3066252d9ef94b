// What the back end holds for a scene's instances, and keeping that up to date.
#ifndef OPR_RENDER_HOLDINGS_H
#define OPR_RENDER_HOLDINGS_H

#include "core/brightness.h"
#include "core/labels.h"
#include "render/backend.h"
#include "render/transforms.h"

// Instances share the grids of colours and labels. Each has its values to itself, since the cell
// maps that go with those depend on its function.
typedef enum opr_role { OPR_ROLE_VALUES, OPR_ROLE_COLOR, OPR_ROLE_LABELS } opr_role;

// One of the back end's slots. A serial or a fingerprint of 0 means nothing.
typedef struct opr_holding {
    uint64_t volume_serial;
    int channel, frame;
    opr_role role;
    opr_grid_region region;
    bool is_used, is_needed;  // the slot may have memory; the march at hand needs it
    bool is_kept, is_lasting; // it stays though it is not needed; as its selection said
    uint64_t bytes, last_frame, last_march;

    opr_grid measured;   // without voxels, but with its range known even if they lie on the device
    opr_matrix to_world; // from the region's grid space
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
    int slot_count; // beyond this none has been used
    uint64_t frames, marches;
} opr_holdings;

// Which region of each instance's volume and labels a march reads.
typedef struct opr_selection {
    opr_grid_region values[OPR_MAX_INSTANCES], labels[OPR_MAX_INSTANCES];

    // Other regions of the same volumes stay for as long as all fit in this many bytes. Those that
    // were selected as lasting go last.
    uint64_t room;
    bool is_lasting;
} opr_selection;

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
                               const opr_selection *regions, opr_held *out, opr_error *err);

// Whether that would load no voxels.
bool opr_holdings_have(const opr_holdings *self, const opr_scene *scene,
                       const opr_selection *regions);

// Blocks that a whole frame has not used are the first to go.
static inline void opr_holdings_next_frame(opr_holdings *self)
{
    self->frames++;
}

// Frees the host's side alone.
void opr_holdings_release(opr_holdings *self);

// The widest type that a channel's grid may have.
static inline opr_type opr_held_type(const opr_volume *volume, int channel)
{
    const opr_volume_params *header = opr_volume_header(volume);
    const opr_type type =
        channel == OPR_CHANNEL_RGB ? opr_header_of_brightness(header).type : header->type;
    return opr_type_is_native(type) ? type : type == OPR_I8 ? OPR_U8 : OPR_F32;
}

// Adds bytes to a fingerprint that starts from any number (FNV-1a).
static inline uint64_t opr_fingerprint(uint64_t so_far, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        so_far = (so_far ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    return so_far;
}
#define OPR_FINGERPRINT(so_far, value) opr_fingerprint(so_far, &(value), sizeof(value))

#endif
