// Reads the files that are dropped or chosen, in the background. One at a time and in order, since
// a mesh or a transfer function may belong to a volume before it.
#ifndef VIEWER_FILES_OPENER_H
#define VIEWER_FILES_OPENER_H

#include "document/document.h"
#include "viewer/system/loader.h"

// What a volume does to the scene that shows.
typedef enum opening {
    OPENING_REPLACES,
    OPENING_FOLLOWS, // it was dropped with the file before it, and is abandoned if that one is
    OPENING_ADDS,
    OPENING_RECOVERS, // a recovery copy
} opening;

typedef enum arrival { ARRIVED_SCENE, ARRIVED_VOLUME, ARRIVED_MESH, ARRIVED_TRANSFER } arrival;

typedef struct opener {
    struct {
        char *path;
        char series[256]; // of a folder, or empty
        opening how;
    } waiting[64];
    int count;
    bool may_replace; // the user has agreed that the first of those ends the scene

    // While `loading` is busy with the first of those, the other two are its thread's.
    loader loading;
    arrival kind;
    document *incoming; // a scene, or a document that holds only the volume or mesh
} opener;

// `series` may be NULL.
void opener_add(opener *self, const char *path, const char *series, opening how);
void opener_drop(opener *self, const char *const *paths, int count);

// Starts on the first file, unless it has. `doc` is what that will join or replace.
void opener_start(opener *self, const document *doc);
bool opener_is_read(const opener *self);

// The user's answer to whether the first file may replace the scene.
void opener_decide(opener *self, bool may_replace);

// Both come after loader_finish(). The first has the file read again, and the second goes on to the
// next.
void opener_forget_result(opener *self);
void opener_remove_first(opener *self, bool has_failed);

// Abandons the files that wait.
void opener_release(opener *self);

#endif
