// One volume of the scene: which of its channels show, and how. A call that fails changes nothing
// that shows.
#ifndef APP_SCENE_VOLUME_H
#define APP_SCENE_VOLUME_H

#include "app/labels.h"

typedef struct channel_looks {
    opr_transfer *of[OPR_MAX_INSTANCES];
} channel_looks;

typedef struct scene_volume {
    opr_volume *volume;
    volume_settings options; // without the names of files
    label_map labels;

    int channels[OPR_MAX_INSTANCES];
    int channel_count;
    channel_looks looks;     // as loaded or fitted
    channel_looks transfers; // with the options applied
    opr_mode fitted_mode;    // that the looks were made for; 0 for those of a file or preset
} scene_volume;

// Whether the options say how values should look.
bool look_is_chosen(const volume_settings *options);

// Takes over `volume`. Release it even on failure.
opr_status scene_volume_load(scene_volume *self, opr_volume *volume, const char *name,
                             const volume_settings *options, listener heard, opr_error *err);
void scene_volume_release(scene_volume *self);

opr_status scene_volume_set_look(scene_volume *self, look_source source, opr_error *err);

// Applies a change to the mode, lighting, sampling or opacity unit in `options`.
opr_status scene_volume_restyle(scene_volume *self, opr_error *err);

// A file's look in two steps, of which the first may run beside drawing and restyling. The second
// leaves the old looks in `looks`. Release those in any case.
opr_status scene_volume_read_looks(const scene_volume *self, const char *path, channel_looks *looks,
                                   opr_error *err);
opr_status scene_volume_take_looks(scene_volume *self, channel_looks *looks, opr_error *err);
void channel_looks_release(channel_looks *looks);

#endif
