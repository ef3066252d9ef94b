// Opens the files that are dropped or chosen, in the background. One at a time and in order, since
// a mesh or a function may belong to a volume before it.
#ifndef APP_VIEWER_OPENER_H
#define APP_VIEWER_OPENER_H

#include "app/loader.h"
#include "app/scene.h"

typedef struct viewer viewer;

// What a volume does to the scene that shows.
typedef enum opening {
    OPENING_REPLACES,
    OPENING_FOLLOWS, // it was dropped with the file before it, and shares that one's fate
    OPENING_ADDS,
    OPENING_RECOVERS, // a recovery copy
} opening;

typedef struct opener {
    struct {
        const char *path;
        opening how;
    } waiting[64];
    int count;
    bool is_fresh;    // the scene is the one that the present drop has brought
    bool may_replace; // the user has agreed that the first of those ends the scene
    bool had_volume;  // so the scene's meshes belong to a scan, even if that has been closed

    loader loading; // the first of those, if it is busy
    scene incoming; // what that reads
    bool is_scene;
    settings described; // by a scene file
    int percent_shown;
} opener;

void opener_add(opener *self, const char *path, opening how);
void opener_drop(opener *self, const char *const *paths, int count);

// A file that has been read waits while a dialog is open, and is then no work.
bool opener_is_busy(const viewer *self);
bool opener_has_work(const viewer *self);
void opener_advance(viewer *self);

// The answer to saving_depart().
void opener_decide(opener *self, bool may_replace);

// Abandons the files that wait.
void opener_release(opener *self);

#endif
