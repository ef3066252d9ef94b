// Opens the files that are dropped or chosen, in the background. One at a time and in order, since
// a mesh or a function may belong to a volume before it.
#ifndef APP_VIEWER_OPENER_H
#define APP_VIEWER_OPENER_H

#include "app/loader.h"
#include "app/scene.h"

typedef struct viewer viewer;

// What a volume does to those that show.
typedef enum opening {
    OPENING_REPLACES,
    OPENING_FOLLOWS, // it replaces them unless one that was dropped with it has
    OPENING_ADDS,
} opening;

typedef struct opener {
    struct {
        const char *path;
        opening how;
    } waiting[64];
    int count;
    bool has_replaced;

    loader loading; // the first of those, if it is busy
    scene incoming; // what that reads
    bool is_scene;
    settings described; // by a scene file
    int percent_shown;
} opener;

void opener_add(opener *self, const char *path, opening how);
bool opener_has_work(const opener *self);
void opener_advance(viewer *self);

// Abandons the files that wait.
void opener_release(opener *self);

#endif
