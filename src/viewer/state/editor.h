// The document as the window edits it: with undo, a camera to move, and what is chosen in the
// panel. Most tools and panels need only this.
#ifndef VIEWER_STATE_EDITOR_H
#define VIEWER_STATE_EDITOR_H

#include "document/history.h"
#include "document/world.h"
#include "session/page.h"
#include "viewer/state/feedback.h"
#include "viewer/state/histogram_sample.h"

// What the left button does, away from any handle.
typedef enum tool {
    TOOL_ORBIT,
    TOOL_CONTRAST,
    TOOL_SCISSORS,
    TOOL_RULER, // from here on they take clicks
    TOOL_ANGLE,
    TOOL_POINT,
    TOOL_SPHERE,
    TOOL_AIM,
} tool;

// The panel's tab also decides which handles show.
typedef enum tab {
    TAB_PROPERTY,
    TAB_DATA,
    TAB_SLICE,
    TAB_CUT,
    TAB_MESH,
    TAB_MEASURE,
    TAB_VIEW,
    TAB_EXPORT,
    TAB_SPEED,
} tab;

typedef struct selection {
    int channel, mesh; // channels count across the volumes
    int plane;         // -1 for the crop box
    bool own_cuts;     // it edits the cuts of that channel's volume, and not the scene's
    tab open_tab;
    tool left_tool;
    double clicks[3][3]; // that it has taken so far
    int click_count;
    bool scissors_keep; // what they go round
    mark_kind mark_kind;
    int mark;
} selection;

typedef struct editor {
    document *doc; // always loaded
    feedback *out;
    history edits;
    unsigned revision, recorded_revision; // the first grows with each change

    // The camera keeps its own axes while it moves; editor_store_view() writes it to the document.
    camera eye, home;
    bool spinning;
    int size[2]; // of the window, in the desktop's units

    selection chosen;
    histogram_sample samples[OPR_MAX_INSTANCES]; // for each channel
    bool time_moves;                             // then a sample of any time point will do

    layout_kind last_panes; // the last layout of several panes
    captions spheres;
    unsigned spheres_revision;
} editor;

// Starts on the scene that the document now holds, with that camera.
void editor_begin_scene(editor *self, const camera *eye, bool is_from_scene_file);
// After volumes have come or gone.
void editor_reset_selection(editor *self);

// Says that the document has changed.
static inline void editor_edited(editor *self)
{
    self->revision++;
    self->out->picture_is_stale = true;
}

// The same, where only annotations and slices change.
static inline void editor_noted(editor *self)
{
    self->revision++;
    self->out->overlay_is_stale = true;
    self->out->picture_is_stale |= layout_axis(self->doc->settings.slices.plane) != PANE_3D;
}

const captions *editor_captions(editor *self);

// Writes the camera and the window's size to the document, before it is saved or copied.
void editor_store_view(editor *self);

// Makes one step of undo of what has been edited since the last call.
void editor_record(editor *self);
// -1 undoes and 1 redoes.
void editor_step(editor *self, int direction);

// It has no files, so it cannot be saved, and gives way to the first volume that is opened.
static inline bool editor_shows_demo(const editor *self)
{
    return !document_has_only_files(self->doc);
}

// Of its volumes, or else of its first mesh.
void editor_name(const editor *self, char *name, size_t size);

void editor_toggle_tool(editor *self, tool wanted);

// ---- The camera ----

// From the left, the front or above for axis 0, 1 or 2; or from the opposite side.
void editor_look_along(editor *self, int axis, bool opposite);
void editor_toggle_projection(editor *self);
void editor_go_home(editor *self);
// Makes the home view one that shows all of the scene.
void editor_fit_home(editor *self);

// ---- Channels. The document must have a volume. ----

typedef struct chosen_channel {
    document_volume *item;
    int place, number;            // among those that it shows, and in its file
    const opr_transfer *transfer; // until the next edit
} chosen_channel;

chosen_channel editor_channel(const editor *self, int channel);
const histogram_sample *editor_histogram(editor *self, int channel);

#endif
