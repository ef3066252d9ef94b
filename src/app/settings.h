// Everything that the command line can say. Numbers that were not given are NaN.
#ifndef APP_SETTINGS_H
#define APP_SETTINGS_H

#include <opalray/gl.h>
#include <opalray/io.h>

enum { MAX_FILES = OPR_MAX_INSTANCES, MAX_MESHES = 64 };
enum { MAX_PICTURE_SIDE = 1 << 17, MAX_WINDOW_SIDE = 1 << 14 };
enum { EXIT_USAGE = 2 };

#define FARTHEST_MM 1e18 // a float still holds its square

typedef enum command {
    COMMAND_WINDOW,
    COMMAND_RENDER,
    COMMAND_INFO,
    COMMAND_BENCH,
    COMMAND_DOCTOR,
    COMMAND_COUNT,
} command;

// For switches whose default depends on the command.
typedef enum toggle { TOGGLE_DEFAULT, TOGGLE_OFF, TOGGLE_ON } toggle;

typedef enum depth_format {
    DEPTH_DEFAULT, // whatever the default framebuffer has
    DEPTH_D16,
    DEPTH_D24,
    DEPTH_D24S8,
    DEPTH_D32F,
    DEPTH_D32FS8,
} depth_format;

typedef struct filter_settings {
    opr_filter_kind kind; // 0 for none
    double sigma;
    const char *file;
} filter_settings;

// Whichever was named last. With none, the look is fitted to the volume and the mode.
typedef struct look_source {
    const char *file, *preset, *colormap;
    double color[3]; // black for none
} look_source;

enum { MAX_ROWS = 64, MAX_COLUMNS = 10, MAX_RULERS = 8, MAX_MOVIE_FRAMES = 1000000 };

// The values of an option that adds up when it is repeated. Numbers that were left out are NaN.
typedef struct number_rows {
    int count;
    bool inherited; // from a scene file, so the command line starts afresh
    double rows[MAX_ROWS][MAX_COLUMNS];
} number_rows;

void rows_remove(number_rows *self, int index);

typedef struct cut_settings {
    double crop[6]; // the low corner, then the high one
    number_rows planes;
} cut_settings;

typedef struct label_source {
    const char *file;
    bool is_mask;
} label_source;

typedef struct label_settings {
    label_source source;
    const char *series;
    const char *hidden, *only; // lists like "1,4-7"
    number_rows colors;        // a label, and its red, green and blue
} label_settings;

enum { CHANNEL_DEFAULT = -1, CHANNEL_ALL = -2 }; // or OPR_CHANNEL_RGB, or a number

// Each row starts with a channel's number.
typedef struct channel_settings {
    number_rows hidden, colors, ranges, opacity_points, color_points;
} channel_settings;

typedef struct volume_settings {
    const char *path;
    look_source look;
    double range[2];
    bool logarithmic;
    bool inherited_range; // from a scene file, so it gives way to a file or preset
    channel_settings channels;
    double slice_range[2]; // zero for percentiles
    int mode;              // opr_mode
    number_rows surfaces;  // a value, and its opacity
    cut_settings cuts;
    label_settings labels;
    double opacity_unit_mm;
    double spacing_mm[3];
    int lighting; // opr_lighting
    int sampling; // opr_sampling
    const char *series, *array;
    int level;
    int channel, frame;
    int fit_frame; // -1 for `frame`
    int raw_size[3];
    int raw_type; // opr_type
    int raw_offset;
    int raw_big_endian;
} volume_settings;

// A matrix from the command line, or the file that holds one. Neither leaves the mesh in place.
typedef struct transform_source {
    const char *file;
    double matrix[16]; // zero if not given
} transform_source;

typedef struct mesh_settings {
    const char *path;
    double color[3], opacity;
    int space; // opr_space
    bool hidden;
    double scale;
    transform_source transform;
    double turn[3], move[3];
    double point_pixels;
} mesh_settings;

typedef struct camera_settings {
    double eye[3], target[3], up[3];
    double fov_degrees, ortho_height, near, far;
} camera_settings;

// How a frame is drawn. The window's keys change a copy of this.
typedef struct view_settings {
    double background[4];      // premultiplied
    double light[3];           // zero to follow the camera
    double step_voxels;        // 0 for the library's default
    int depth_mode;            // opr_depth_mode
    int display;               // opr_display
    int refinement;            // 0 if not given
    int box, skipping, jitter; // toggle
    int msaa;
    int depth_format; // depth_format
    bool reversed_z, plain_steps;
    bool marker, scale_bar, legend, time_label;
    double time_step;   // 0 if not given
    number_rows rulers; // from one point to another
    bool unfiltered;    // the window has switched the filter off
} view_settings;

typedef struct slice_settings {
    bool shown;
    double cursor[3];
    double view[4]; // their centre, and then their magnification
} slice_settings;

typedef struct movie_settings {
    int turntable;
    number_rows keyframes; // a frame, then eye, target and up
    bool plays;
    double per_second;
    int range[2];
} movie_settings;

typedef struct settings {
    command command;
    bool help, manual, completion, version, json, progress, still;
    const char *output, *stats, *scene, *saved_scene, *saved_look;
    uint32_t scene_checksum; // of that file, as it was read
    int supersample, tile;
    int solo;
    movie_settings movie;
    int size[2];        // 0 where not given
    int backend;        // opr_backend
    double budget_mib;  // 0 for the default
    int overlay, panel; // toggle
    slice_settings slices;
    camera_settings camera;
    view_settings view;
    filter_settings filter;
    cut_settings cuts; // through every volume

    volume_settings files[MAX_FILES]; // the arguments that are not options
    int file_count;
    mesh_settings meshes[MAX_MESHES];
    int mesh_count;

    const char *scans;
    int bench_voxels;
    bool scenes_only;
} settings;

extern const settings default_settings;
extern const volume_settings default_volume_settings;
extern const mesh_settings default_mesh_settings;

// The strings in `out` last as long as `argv`. OPR_ERR_ARGUMENT is bad usage, and any other failure
// a bad scene file.
opr_status settings_parse(int argc, char **argv, settings *out, opr_error *err);

void settings_reset(settings *s);

// The checksum of the scene that these were read from, if that is the file at `path`; else 0.
uint32_t settings_own_checksum(const settings *given, const char *path);

// Whether the options of one volume fit each other.
opr_status settings_check_volume(const settings *given, const volume_settings *volume,
                                 opr_error *err);

bool is_mp4_name(const char *path);
bool settings_ask_for_movie(const settings *given);

static inline uint64_t settings_budget(const settings *given)
{
    return (uint64_t)(given->budget_mib * (1 << 20));
}

// The picture's size: as given, or else the default.
void settings_size(const settings *given, int *width, int *height);

#endif
