// Saving what is shown, as it stands after keys, the mouse and dropped files have changed it.
#ifndef APP_SNAPSHOT_H
#define APP_SNAPSHOT_H

#include "app/camera.h"

typedef struct snapshot {
    const settings *given; // for all that the other three do not hold
    const scene *shown;
    const camera *eye;

    int size[2]; // 0 for what the options say
} snapshot;

// The options that would give this scene. They last until the next call.
const settings *snapshot_settings(const snapshot *self);

// Whether there is a scene that could be saved.
opr_status snapshot_check(const snapshot *self, const char *path, opr_error *err);

// Whether the file holds a scene that is neither this one, nor the one with that checksum.
bool snapshot_would_replace(const snapshot *self, const char *path, uint32_t own_checksum);

opr_status snapshot_save(const snapshot *self, const char *path, opr_error *err);

// The function of the channel that shows alone, or else of the last volume's first.
opr_status snapshot_save_look(const snapshot *self, const char *path, opr_error *err);

// What --save-scene and --save-tf ask for, if anything.
opr_status save_what_was_asked(const snapshot *self, opr_error *err);

#endif
