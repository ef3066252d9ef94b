#include "app/options.h"

#include "util/common.h"

#include <limits.h>
#include <math.h>

const char *const command_names[COMMAND_COUNT] = {"", "render", "info", "bench", "doctor"};

// Defines a function from a value to its name, for values that count up from 0.
#define CHOICES(function, ...)                                                                     \
    static const char *function(int value)                                                         \
    {                                                                                              \
        static const char *const names[] = {__VA_ARGS__};                                          \
        return (size_t)value < OPR_COUNT(names) ? names[value] : NULL;                             \
    }

CHOICES(toggles, NULL, "off", "on")
CHOICES(lightings, NULL, "off", "phong", "shadows")
CHOICES(samplings, NULL, "linear", "nearest", "cubic")
CHOICES(modes, NULL, "composite", "mip", "minip", "average", "iso")
CHOICES(spaces, NULL, "lps", "ras")
CHOICES(displays, "picture", "depth", "samples")
CHOICES(depth_formats, NULL, "d16", "d24", "d24s8", "d32f", "d32fs8")
CHOICES(byte_orders, "little", "big")

static const char *backends(int value)
{
    return opr_backend_name((opr_backend)value);
}

static const char *depth_modes(int value)
{
    return opr_depth_mode_name((opr_depth_mode)value);
}

static const char *voxel_types(int value)
{
    return opr_type_name((opr_type)value);
}

static const char *presets(int value)
{
    const opr_preset *preset = opr_preset_at((size_t)value);
    return preset ? preset->name : NULL;
}

static const char *colormaps(int value)
{
    const opr_colormap *map = opr_colormap_at((size_t)value);
    return map ? map->name : NULL;
}

static const char *no_direction(const double *n)
{
    return n[0] == 0 && n[1] == 0 && n[2] == 0 ? "the first three numbers cannot all be 0" : NULL;
}

static const char *no_color(const double *n)
{
    return no_direction(n) ? "black would show nothing" : NULL;
}

static const char *bad_range(const double *n)
{
    return n[0] < n[1] ? NULL : "the lower end must come first";
}

static const char *bad_box(const double *n)
{
    return n[0] < n[3] && n[1] < n[4] && n[2] < n[5] ? NULL : "the lower corner must come first";
}

static const char *bad_surface(const double *n)
{
    return n[1] < 0 || n[1] > 1 ? "the opacity must lie in 0..1" : NULL;
}

static const char *bad_label_color(const double *n)
{
    const bool valid = n[0] == floor(n[0]) && fmin(fmin(n[1], n[2]), n[3]) >= 0 &&
                       fmax(fmax(n[1], n[2]), n[3]) <= 1;
    return valid ? NULL : "the label must be whole, and the colour in 0..1";
}

#define ALL(field) offsetof(settings, field), SCOPE_ALL
#define VOLUME(field) offsetof(volume_settings, field), SCOPE_VOLUME
#define MESH(field) offsetof(mesh_settings, field), SCOPE_MESH

#define NUMBERS(n, from, to) .kind = OPTION_NUMBERS, .count = (n), .low = (from), .high = (to)
#define POSITIVE(n, to) .kind = OPTION_POSITIVE, .count = (n), .high = (to)
#define INTEGERS(n, from, to) .kind = OPTION_INTEGERS, .count = (n), .low = (from), .high = (to)
#define CHOICE(names, first) .kind = OPTION_CHOICE, .choice = (names), .low = (first)
#define ROWS(n, rows) .kind = OPTION_ROWS, .count = (n), .most = (rows), .low = -FAR, .high = FAR
#define FAR 1e18 // a float still holds its square

// clang-format off
const option options[] = {
    {"Image", "output", "FILE", "the PNG to write", ALL(output), .kind = OPTION_TEXT, .letter = 'o'},
    {0, "size", "WxH", "in pixels (default 1280x720)", ALL(size), INTEGERS(2, 1, 32768)},
    {0, "background", "R,G,B", "each 0..1, or `transparent`", ALL(view.background),
     .kind = OPTION_BACKGROUND, .count = 3, .high = 1},
    {0, "msaa", "N", "samples a pixel for meshes (default 0)", ALL(view.msaa), INTEGERS(1, 0, 64)},
    {0, "filter", "SPEC", "sharpen, blur:SIGMA, bloom, kernel:FILE or off", ALL(filter),
     .kind = OPTION_FILTER, .count = 1, .low = 0.01, .high = OPR_MAX_SIGMA},
    {0, "show", 0, "the picture, the depth received, or samples per pixel", ALL(view.display),
     CHOICE(displays, 0)},
    {0, "box", 0, "the volume's outline (default: in the window only)", ALL(view.box),
     CHOICE(toggles, 1)},
    {0, "overlay", 0, "the window's on-screen display", ALL(overlay), CHOICE(toggles, 1)},

    {"Camera, in LPS millimetres", "eye", "X,Y,Z", "default: far enough to see everything",
     ALL(camera.eye), NUMBERS(3, -FAR, FAR)},
    {0, "target", "X,Y,Z", "default: the scene's centre", ALL(camera.target), NUMBERS(3, -FAR, FAR)},
    {0, "up", "X,Y,Z", "default 0,0,1", ALL(camera.up), NUMBERS(3, -FAR, FAR)},
    {0, "fov", "DEGREES", "vertical field of view (default 30)", ALL(camera.fov_degrees),
     POSITIVE(1, 179)},
    {0, "ortho", "HEIGHT", "an orthographic view of this height", ALL(camera.ortho_height),
     POSITIVE(1, FAR)},
    {0, "near", "D", "near plane (default: fitted to the scene)", ALL(camera.near),
     NUMBERS(1, -FAR, FAR)},
    {0, "far", "D", "far plane (default: fitted to the scene)", ALL(camera.far), POSITIVE(1, FAR)},

    {"Volume (the last one named)", "tf", "FILE", "transfer function (default: from the histogram)",
     VOLUME(look), .kind = OPTION_LOOK_FILE},
    {0, "preset", "NAME", "a built-in transfer function; see below", VOLUME(look),
     .kind = OPTION_PRESET, .choice = presets},
    {0, "colormap", "NAME", "a colour map over --range; see below", VOLUME(look),
     .kind = OPTION_COLORMAP, .choice = colormaps},
    {0, "color", "R,G,B", "one colour, growing stronger over --range", VOLUME(look),
     .kind = OPTION_LOOK_COLOR, .count = 3, .high = 1, .fault = no_color},
    {0, "range", "LOW,HIGH", "of a colour or colour map (default: percentiles)", VOLUME(range),
     NUMBERS(2, -1e38, 1e38), .fault = bad_range},
    {0, "log", 0, "spread that range logarithmically", VOLUME(logarithmic), .kind = OPTION_FLAG},
    {0, "mode", "MODE", "composite, mip, minip, average or iso", VOLUME(mode), CHOICE(modes, 1)},
    {0, "iso", "VALUE[,OPACITY]", "add an isosurface; up to 4", VOLUME(surfaces),
     ROWS(2, OPR_MAX_ISOSURFACES), .optional = 1, .fault = bad_surface},
    {0, "opacity-unit", "MM", "the length that opacity refers to; longer is clearer",
     VOLUME(opacity_unit_mm), POSITIVE(1, FAR)},
    {0, "lighting", 0, "default: what the transfer function says", VOLUME(lighting),
     CHOICE(lightings, 1)},
    {0, "sampling", "KIND", "linear, nearest or cubic (default: likewise)", VOLUME(sampling),
     CHOICE(samplings, 1)},
    {0, "light", "X,Y,Z", "towards the shadows' light (default: it follows the eye)",
     ALL(view.light), NUMBERS(3, -FAR, FAR), .fault = no_direction},
    {0, "step", "VOXELS", "distance between samples (default 0.49 to 0.8)", ALL(view.step_voxels),
     POSITIVE(1, 1024)},
    {0, "refine", "N", "divide the step at rest (default 4, or 1 with --step)", ALL(view.refinement),
     INTEGERS(1, 1, OPR_MAX_REFINEMENT)},
    {0, "jitter", 0, "shift each ray's samples, against wood grain", ALL(view.jitter),
     CHOICE(toggles, 1)},
    {0, "plain-steps", 0, "no longer steps and no pre-integration", ALL(view.plain_steps),
     .kind = OPTION_FLAG},
    {0, "series", "ID", "a DICOM series' number or UID, or an OME image's index", VOLUME(series),
     .kind = OPTION_TEXT},
    {0, "array", "NAME", "which array of a VTK file", VOLUME(array), .kind = OPTION_TEXT},
    {0, "level", "N", "of an OME-Zarr pyramid; 0 is the finest", VOLUME(level), INTEGERS(1, 0, 64)},
    {0, "channel", "N|all|rgb", "counted from 0 (default: all, or with a look the first)",
     VOLUME(channel), .kind = OPTION_CHANNEL, .count = 1, .high = INT_MAX},
    {0, "frame", "N", "time point, counted from 0", VOLUME(frame), INTEGERS(1, 0, INT_MAX)},
    {0, "spacing", "X,Y,Z", "voxel size in mm, in place of the file's", VOLUME(spacing_mm),
     POSITIVE(3, FAR)},
    {0, "raw-size", "XxYxZ", "read the file as bare voxels", VOLUME(raw_size),
     INTEGERS(3, 1, INT_MAX)},
    {0, "raw-type", "TYPE", "uint8, int16, uint16, float32, float64 and so on", VOLUME(raw_type),
     CHOICE(voxel_types, 1)},
    {0, "raw-endian", 0, "byte order (default little)", VOLUME(raw_big_endian),
     CHOICE(byte_orders, 0)},
    {0, "raw-offset", "BYTES", "before the first voxel", VOLUME(raw_offset),
     INTEGERS(1, 0, INT_MAX)},

    {"Cuts and labels (of the last volume named)", "crop", "X,Y,Z,X,Y,Z",
     "keep the box between two corners, in LPS mm", VOLUME(cuts.crop), NUMBERS(6, -FAR, FAR),
     .fault = bad_box},
    {0, "clip", "A,B,C,D", "keep Ax+By+Cz+D >= 0; up to 6 planes", VOLUME(cuts.planes),
     ROWS(4, OPR_MAX_CLIP_PLANES), .fault = no_direction},
    {0, "crop-all", "X,Y,Z,X,Y,Z", "--crop for every volume", ALL(cuts.crop), NUMBERS(6, -FAR, FAR),
     .fault = bad_box},
    {0, "clip-all", "A,B,C,D", "--clip for every volume", ALL(cuts.planes),
     ROWS(4, OPR_MAX_CLIP_PLANES), .fault = no_direction},
    {0, "labels", "FILE", "colour it by a segmentation", VOLUME(labels.source),
     .kind = OPTION_LABELS},
    {0, "mask", "FILE", "show it only where a segmentation is not 0", VOLUME(labels.source),
     .kind = OPTION_MASK},
    {0, "hide-labels", "LIST", "such as 0,3,7-9", VOLUME(labels.hidden), .kind = OPTION_LABEL_LIST},
    {0, "only-labels", "LIST", "hide all but these", VOLUME(labels.only), .kind = OPTION_LABEL_LIST},
    {0, "label-color", "LABEL,R,G,B", "each 0..1; up to 32 labels", VOLUME(labels.colors),
     ROWS(4, MAX_ROWS), .fault = bad_label_color},

    {"Mesh (the last one named)", "mesh", "FILE", "add a mesh or point cloud", MESH(path),
     .kind = OPTION_MESH},
    {0, "mesh-color", "R,G,B", "each 0..1 (default: the file's colours)", MESH(color),
     NUMBERS(3, 0, 1)},
    {0, "mesh-opacity", "A", "0..1, of each surface (default 1)", MESH(opacity), NUMBERS(1, 0, 1)},
    {0, "mesh-space", 0, "default: the file's SPACE= tag, else lps", MESH(space), CHOICE(spaces, 1)},
    {0, "mesh-scale", "MM", "the length of the file's unit: 1000 for metres", MESH(scale),
     POSITIVE(1, FAR)},
    {0, "mesh-transform", "MATRIX|FILE", "12 or 16 numbers row by row, or an ITK .tfm",
     MESH(transform), .kind = OPTION_TRANSFORM},
    {0, "mesh-point-size", "PIXELS", "for a point cloud (default 3)", MESH(point_pixels),
     NUMBERS(1, 1, 63)},

    {"Pipeline", "backend", 0, "default auto", ALL(backend), CHOICE(backends, 0)},
    {0, "depth-mode", "MODE", "how depth reaches the marcher; see below", ALL(view.depth_mode),
     CHOICE(depth_modes, 0)},
    {0, "depth-format", "FORMAT", "draw into an FBO with d16, d24, d24s8, d32f or d32fs8",
     ALL(view.depth_format), CHOICE(depth_formats, 1)},
    {0, "reversed-z", 0, "depth 1 at the near plane and 0 at the far", ALL(view.reversed_z),
     .kind = OPTION_FLAG},
    {0, "skipping", 0, "skip empty space; the pixels are the same", ALL(view.skipping),
     CHOICE(toggles, 1)},

    {"Reports", "stats", "FILE", "write what was used and each stage's time, as JSON", ALL(stats),
     .kind = OPTION_TEXT},
    {0, "json", 0, "info, bench and doctor print JSON", ALL(json), .kind = OPTION_FLAG},
    {0, "scans", "DIR", "bench: the folder with the benchmark's scans", ALL(scans),
     .kind = OPTION_TEXT},
    {0, "scenes-only", 0, "bench: time nothing but the marcher", ALL(scenes_only),
     .kind = OPTION_FLAG},
    {0, "voxels", "N", "bench: resample to this longest side (default 512)", ALL(bench_voxels),
     INTEGERS(1, 8, 2048)},
    {0, "help", 0, "show this text", ALL(help), .kind = OPTION_FLAG, .letter = 'h'},
    {0, "version", 0, "show the version", ALL(version), .kind = OPTION_FLAG},
};
// clang-format on

const size_t option_count = OPR_COUNT(options);

const char *option_choice_name(const char *option_name, int value)
{
    for (const option *o = options; o < options + option_count; o++)
        if (o->choice && strcmp(o->name, option_name) == 0)
            return o->choice(value);
    return NULL;
}

void option_list_choices(const option *o, const char *separator, char *text, size_t size)
{
    size_t used = 0;
    *text = '\0';
    for (int value = (int)o->low; o->choice(value) && used < size; value++)
        used += (size_t)snprintf(text + used, size - used, "%s%s", used ? separator : "",
                                 o->choice(value));
}
