// What a scene file holds, typed. options.c has the name, range and help of each field.
//
// Zero stands for the default. Where zero is a value like any other, a flag says whether one is
// set. Strings lie in the document's text pool, and are NULL if absent.
#ifndef DOCUMENT_SETTINGS_H
#define DOCUMENT_SETTINGS_H

#include "base/bounds.h"
#include "document/lists.h"

#include <opalray/io.h>

enum { MAX_VOLUMES = OPR_MAX_INSTANCES, MAX_MESHES = 64, MAX_MARKS = 1000, MAX_ENTRIES = 64 };
enum { MAX_PICTURE_SIDE = 1 << 17, MAX_MOVIE_FRAMES = 1000000 };

#define FARTHEST_MM 1e18 // a float still holds its square

typedef struct optional_number {
    bool is_set;
    double value;
} optional_number;

typedef struct optional_vector {
    bool is_set;
    double value[3];
} optional_vector;

typedef struct optional_box {
    bool is_set;
    bounds value;
} optional_box;

typedef struct optional_line {
    bool is_set;
    double value[2][3];
} optional_line;

// For switches whose default differs between the window and an export.
typedef enum toggle { TOGGLE_DEFAULT, TOGGLE_OFF, TOGGLE_ON } toggle;

typedef LIST_OF(opr_clip_plane, OPR_MAX_CLIP_PLANES) plane_list;

typedef struct cut_settings {
    optional_box crop;
    plane_list planes;
} cut_settings;

// What scissors cut: all that lies within an outline, or outside it, as seen from an eye. Both are
// in the volume's own space.
typedef struct outline {
    double eye[4];      // a point and 1, or for a parallel view the direction to it and 0
    const char *points; // "X,Y,Z X,Y,Z ..."
} outline;

enum { MAX_OUTLINES = 32, MAX_OUTLINE_POINTS = 80 };
typedef LIST_OF(outline, MAX_OUTLINES) outline_list;

typedef struct scissor_settings {
    outline_list hidden, kept;
} scissor_settings;

// A matrix, or the file that holds one. With neither, things stay in place.
typedef struct transform_source {
    const char *file;
    double matrix[16]; // zero if not given
} transform_source;

static inline bool transform_is_set(const transform_source *transform)
{
    return transform->file || transform->matrix[15] != 0;
}

// ---- A volume ----

enum { LEVEL_ANY = -1 }; // the finest of a pyramid, or a coarser one where memory is short

// How its file is read.
typedef struct source_settings {
    const char *path; // NULL for a volume from memory
    const char *series, *array;
    double spacing_mm[3];
    int level; // or LEVEL_ANY
    int raw_size[3];
    opr_type raw_type;
    int raw_offset;
    int raw_big_endian;
    const char *axes;
    const char *missing; // a number, or "none"
    opr_unit unit;
    int format; // 1 for a volume that came from a scene of that format; otherwise 0
} source_settings;

// Where the volume property (the transfer functions, with lighting and sampling) comes from. At
// most one is set. With none, the property is fitted to the values and the mode.
typedef struct property_source {
    const char *file, *preset, *colormap;
    double color[3]; // black for none
} property_source;

typedef struct isosurface {
    double value;
    optional_number opacity; // default 1
} isosurface;

typedef LIST_OF(isosurface, OPR_MAX_ISOSURFACES) isosurface_list;

typedef struct channel_color {
    int channel;
    double rgb[3];
} channel_color;

typedef struct channel_range {
    int channel;
    double ends[2];
} channel_range;

// A control point of a transfer function.
typedef struct channel_point {
    int channel;
    double value;
    double levels[3]; // an opacity, or red, green and blue
} channel_point;

typedef LIST_OF(int, MAX_ENTRIES) channel_list;
typedef LIST_OF(channel_color, MAX_ENTRIES) channel_color_list;
typedef LIST_OF(channel_range, MAX_ENTRIES) channel_range_list;
typedef LIST_OF(channel_point, MAX_ENTRIES) channel_point_list;

// Edits to the transfer functions of single channels.
typedef struct channel_settings {
    channel_list hidden;
    channel_color_list colors;
    channel_range_list ranges;
    channel_point_list opacity_points, color_points;
} channel_settings;

typedef struct label_source {
    const char *file;
    bool is_mask;
} label_source;

typedef struct label_color {
    int64_t label;
    double rgb[3];
} label_color;

typedef LIST_OF(label_color, MAX_ENTRIES) label_color_list;

typedef struct label_settings {
    label_source source;
    const char *series;
    const char *hidden, *only; // lists like "1,4-7"
    label_color_list colors;
} label_settings;

enum { CHANNEL_DEFAULT = -1, CHANNEL_ALL = -2 }; // or a derived channel, or a number
enum { FRAME_OF_SCENE = -1 };

typedef struct volume_settings {
    source_settings source;
    int channel;
    int frame; // the last volume to name one gives the scene its time
    bool pins_frame;

    opr_content content;
    property_source property;
    double range[2];
    bool logarithmic;
    int fit_frame; // the time point whose values a fitted property suits, or OPR_ALL_FRAMES
    opr_mode mode;
    opr_lighting lighting;
    opr_sampling sampling;
    double opacity_unit_mm;
    isosurface_list surfaces;
    channel_settings channels;

    transform_source transform;
    double turn[3], move[3];

    double threshold; // values nearer to 0 than this are clear
    optional_number see_through;

    double slice_range[2];
    int slice_window; // one of ct_windows, counted from 1
    optional_number slice_opacity;
    int outlines_labels;
    cut_settings cuts;
    scissor_settings scissors;
    label_settings labels;
} volume_settings;

// ---- A mesh ----

// How its file is read.
typedef struct mesh_source {
    const char *path; // NULL for a mesh from memory
    opr_space space;
    double scale; // 0 for the file's own unit, or that of the volumes
    transform_source transform;
} mesh_source;

typedef struct mesh_settings {
    mesh_source source;
    optional_vector color;
    double opacity;
    bool hidden;
    optional_line aim; // entry and target
    bool is_flipped;   // the thicker end is its tip
    double slide;
    double turn[3], move[3];
    double point_pixels;
} mesh_settings;

// ---- The scene as a whole ----

typedef struct camera_settings {
    optional_vector eye, target, up;
    optional_number azimuth, elevation; // in degrees; they turn the eye about the target
    double fov_degrees;
    double ortho_height; // 0 for perspective
    optional_number near, far;
} camera_settings;

typedef enum depth_format {
    DEPTH_DEFAULT, // whatever the default framebuffer has
    DEPTH_D16,
    DEPTH_D24,
    DEPTH_D24S8,
    DEPTH_D32F,
    DEPTH_D32FS8,
} depth_format;

// A measurement. Its kind says how many of the points count.
typedef enum mark_kind { MARK_RULER, MARK_ANGLE, MARK_POINT, MARK_SPHERE, MARK_KINDS } mark_kind;

typedef struct mark {
    double points[3][3];
    double radius;    // of a sphere
    const char *name; // may be NULL
} mark;

typedef LIST_OF(mark, MAX_MARKS) mark_list;

enum { MSAA_AUTOMATIC = -1 };

// How a picture is drawn and annotated.
typedef struct view_settings {
    double background[4]; // premultiplied
    double light[3];      // zero to follow the camera
    double step_voxels;
    int refinement;
    opr_display display;
    toggle box, skipping, jitter;
    int msaa;
    int depth_mode; // opr_depth_mode of gl.h
    depth_format depth_format;
    bool reversed_z, plain_steps;
    toggle marker, scale_bar, legend;
    bool time_label;
    double time_step, scale_bar_length, text_pixels;
    opr_space coordinates; // that positions are read out in
} view_settings;

typedef struct filter_settings {
    opr_filter_kind kind; // 0 for none
    double sigma;
    const char *file;
} filter_settings;

typedef struct slice_view {
    double centre[3];
    double zoom; // 0 to show everything
} slice_view;

// What a picture is made of. A single slice lies across axis LAYOUT_SAGITTAL - layout.
typedef enum layout_kind {
    LAYOUT_DEFAULT,
    LAYOUT_3D,
    LAYOUT_AXIAL,
    LAYOUT_CORONAL,
    LAYOUT_SAGITTAL,
    LAYOUT_FOUR,
    LAYOUT_SIDE, // the slices in a column beside the 3D view
} layout_kind;

typedef enum slice_axes { AXES_VOLUME, AXES_WORLD, AXES_MESH, AXES_RULER } slice_axes;

typedef struct slice_settings {
    layout_kind layout;
    bool opens_with_column; // a window without a layout starts with LAYOUT_SIDE
    layout_kind plane;      // the slice that shows in the 3D view, if it names one
    slice_axes axes;
    int along; // which volume, mesh or ruler gives the axes, counted from 1; 0 for the default
    double slab;
    toggle crosshair;
    optional_vector cursor;
    slice_view view;
} slice_settings;

typedef struct keyframe {
    int frame;
    double eye[3], target[3];
    optional_vector up;
} keyframe;

typedef LIST_OF(keyframe, MAX_ENTRIES) keyframe_list;

typedef struct movie_settings {
    int turntable;
    keyframe_list keyframes;
    bool plays;
    double per_second;
} movie_settings;

typedef struct scene_settings {
    int size[2];
    int supersample;
    camera_settings camera;
    view_settings view;
    filter_settings filter;
    cut_settings cuts; // through every volume
    int solo;          // the one channel that shows, counted from 1 across the volumes; 0 for all
    movie_settings movie;
    toggle overlay, panel;
    slice_settings slices;
    mark_list marks[MARK_KINDS];
} scene_settings;

extern const scene_settings default_scene_settings;
extern const volume_settings default_volume_settings;
extern const mesh_settings default_mesh_settings;

// Takes `missing` apart. False if it is neither a number nor "none".
bool settings_parse_missing(const char *text, opr_missing *rule, double *value);

// Whether options that are each valid also fit together.
opr_status settings_check_camera(const camera_settings *camera, opr_error *err);
opr_status settings_check_volume(const scene_settings *scene, const volume_settings *volume,
                                 opr_error *err);

// For when a volume, mesh or ruler has been removed. `index` counts from 0, and `count` is how many
// are left.
void slices_forget(slice_settings *settings, slice_axes kind, int index, int count);

// Whether anything moves: the camera or the time point.
bool settings_describe_movie(const scene_settings *scene);

// The picture's size: as set, or else the default.
void settings_size(const scene_settings *scene, int *width, int *height);

#endif
