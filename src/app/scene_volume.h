// One volume of the scene: which of its channels show, and how. A call that fails changes nothing
// that shows.
#ifndef APP_SCENE_VOLUME_H
#define APP_SCENE_VOLUME_H

#include "app/channel_style.h"
#include "app/labels.h"

typedef struct channel_looks {
    opr_transfer *of[OPR_MAX_INSTANCES];
} channel_looks;

typedef struct scene_volume {
    opr_volume *volume;
    char name[256];
    volume_settings options; // as they stand now; without a path, it came from no file
    label_map labels;

    int channels[OPR_MAX_INSTANCES];
    int channel_count;
    channel_looks looks;     // as loaded or fitted
    channel_looks transfers; // with the options applied
    opr_mode fitted_mode;    // that the looks were made for; 0 for those of a file or preset
} scene_volume;

// Whether the options say how values should look.
bool look_is_chosen(const volume_settings *options);

// Whether its look is a colour or colour map over a range.
bool scene_volume_has_ramp(const scene_volume *self);

// Takes over `volume`. Release it even on failure.
opr_status scene_volume_load(scene_volume *self, opr_volume *volume, const char *name,
                             const volume_settings *options, listener heard, opr_error *err);
void scene_volume_release(scene_volume *self);

// A new look starts without the old one's edits, but a colour map keeps the range of the last.
opr_status scene_volume_set_look(scene_volume *self, look_source source, opr_error *err);

// Reads that time point, or the last if there are fewer. The looks stay as they are.
opr_status scene_volume_set_frame(scene_volume *self, int frame, opr_error *err);

// Reads it ahead. That may run beside drawing and restyling.
opr_status scene_volume_prefetch(const scene_volume *self, int frame, opr_error *err);

// Takes all that these options say about looks and cuts.
opr_status scene_volume_set_options(scene_volume *self, const volume_settings *options,
                                    opr_error *err);

// Applies a change in `options` to anything but the look's source, range and scale.
opr_status scene_volume_restyle(scene_volume *self, opr_error *err);

// A file's look in two steps, of which the first may run beside drawing and restyling. The second
// leaves the old looks in `looks`. Release those in any case.
opr_status scene_volume_read_looks(const scene_volume *self, const char *path, channel_looks *looks,
                                   opr_error *err);
opr_status scene_volume_take_looks(scene_volume *self, channel_looks *looks, const char *path,
                                   opr_error *err);
void channel_looks_release(channel_looks *looks);

#endif
