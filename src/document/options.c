#include "document/options.h"

#include "base/common.h"
#include "base/vector.h"
#include "document/slice_window.h"

#include <limits.h>
#include <math.h>

const char *const filter_names[OPR_FILTER_BLOOM + 1] = {"off", "kernel", "sharpen", "blur",
                                                        "bloom"};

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
CHOICES(contents, NULL, "ct", "mr", "pet", "dose", "labels", "fluorescence", "scalar", "vector",
        "photograph")
CHOICES(layouts, NULL, "3d", "axial", "coronal", "sagittal", "four", "side")
CHOICES(planes, NULL, "off", "axial", "coronal", "sagittal")
CHOICES(plane_aliases, NULL, NULL, "xy", "xz", "yz")
CHOICES(axes_of_slices, "volume", "world", "mesh", "ruler")
CHOICES(label_drawings, "fill", "outline")
CHOICES(byte_orders, "little", "big")
// As opr_depth_mode_name() has them. That needs OpenGL, which the document must not.
CHOICES(depth_modes, "auto", "shader", "shared", "image", "depth-to-color", "pbo-packed",
        "pbo-float", "host", "off")

static const char *voxel_types(int value)
{
    return opr_type_name((opr_type)value);
}

static const char *windows(int value)
{
    return value >= 1 && value <= CT_WINDOWS ? ct_windows[value - 1].name : NULL;
}

static const char *units(int value)
{
    return opr_unit_name((opr_unit)value);
}

const char *channel_name(int channel)
{
    return channel == CHANNEL_ALL             ? "all"
           : channel == OPR_CHANNEL_RGB       ? "rgb"
           : channel == OPR_CHANNEL_MAGNITUDE ? "magnitude"
                                              : NULL;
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

static const char *no_direction(const double *n, int count)
{
    (void)count;
    return n[0] == 0 && n[1] == 0 && n[2] == 0 ? "the first three numbers cannot all be 0" : NULL;
}

static const char *no_color(const double *n, int count)
{
    return no_direction(n, count) ? "black would show nothing" : NULL;
}

static const char *bad_range(const double *n, int count)
{
    (void)count;
    return n[0] < n[1] ? NULL : "the lower end must come first";
}

static const char *bad_box(const double *n, int count)
{
    (void)count;
    return n[0] < n[3] && n[1] < n[4] && n[2] < n[5] ? NULL : "the lower corner must come first";
}

static const char *bad_surface(const double *n, int count)
{
    (void)count;
    return n[1] < 0 || n[1] > 1 ? "the opacity must lie in 0..1" : NULL;
}

static const char *bad_label_color(const double *n, int count)
{
    (void)count;
    const bool valid = n[0] == floor(n[0]) && fmin(fmin(n[1], n[2]), n[3]) >= 0 &&
                       fmax(fmax(n[1], n[2]), n[3]) <= 1;
    return valid ? NULL : "the label must be whole, and the colour in 0..1";
}

static const char *bad_keyframe(const double *n, int count)
{
    if (n[0] != floor(n[0]) || n[0] < 0 || n[0] >= MAX_MOVIE_FRAMES)
        return "the frame must be a whole number from 0";
    return count == 7 || count == 10 ? NULL : "eye, target and up have three numbers each";
}

static const char *bad_channel(const double *n, int count)
{
    (void)count;
    return n[0] == floor(n[0]) && n[0] >= 0 && n[0] <= INT_MAX
               ? NULL
               : "the channel must be a whole number from 0";
}

// For a channel's number, and then levels from `first` on.
static const char *bad_levels(const double *n, int first, int count)
{
    for (int i = first; i < count; i++)
        if (n[i] < 0 || n[i] > 1)
            return count - first == 1 ? "the opacity must lie in 0..1"
                                      : "the colour must lie in 0..1";
    return bad_channel(n, count);
}

static const char *bad_channel_color(const double *n, int count)
{
    return bad_levels(n, 1, count);
}

static const char *bad_channel_range(const double *n, int count)
{
    return n[1] < n[2] ? bad_channel(n, count) : bad_range(n + 1, count - 1);
}

static const char *bad_point(const double *n, int count)
{
    return bad_levels(n, 2, count);
}

static const char *bad_magnification(const double *n, int count)
{
    (void)count;
    return n[3] >= 1 && n[3] <= 1000 ? NULL : "the zoom must lie in 1..1000";
}

static const char *bad_angle(const double *n, int count)
{
    (void)count;
    return distance_between(n, n + 3) > 0 && distance_between(n + 6, n + 3) > 0
               ? NULL
               : "both ends must differ from the middle point";
}

static const char *bad_line(const double *n, int count)
{
    (void)count;
    return distance_between(n, n + 3) > 0 ? NULL : "the two points must differ";
}

static const char *bad_sphere(const double *n, int count)
{
    (void)count;
    return n[3] > 0 ? NULL : "the radius must be above 0";
}

static const char *bad_eye(const double *n, int count)
{
    return n[3] == 0 ? no_direction(n, count) : n[3] == 1 ? NULL : "W must be 1 or 0";
}

#define SCENE(field) OPTION_FIELD(scene_settings, field, SCOPE_SCENE)
#define VOLUME(field) OPTION_FIELD(volume_settings, field, SCOPE_VOLUME)
#define MESH(field) OPTION_FIELD(mesh_settings, field, SCOPE_MESH)

#define POSITIVE(n, to) .kind = OPTION_POSITIVE, .count = (n), .high = (to)
#define LIST(n, item)                                                                              \
    .kind = OPTION_LIST, .count = (n), .list = &item##_list_type, .low = -FAR, .high = FAR
#define POINT NUMBERS(3, -FAR, FAR), .is_optional = true
#define BOX NUMBERS(6, -FAR, FAR), .is_optional = true, .fault = bad_box
#define TOGGLE .kind = OPTION_FLAG, .is_toggle = true
#define SHARE NUMBERS(1, 0, 1), .is_optional = true
#define FAR FARTHEST_MM

// clang-format off
const option options[] = {
    {0, "size", "WxH", "in pixels (default 1280x720)", SCENE(size),
     INTEGERS(2, 1, MAX_PICTURE_SIDE), .viewing = true},
    {0, "background", "R,G,B", "each 0..1, or `transparent`", SCENE(view.background),
     .kind = OPTION_BACKGROUND, .count = 3, .high = 1},
    {0, "msaa", "N", "samples a pixel for meshes (default 4 at rest)", SCENE(view.msaa),
     INTEGERS(1, 0, 64)},
    {0, "supersample", "N", "export N x N rays for each pixel (default 1)", SCENE(supersample),
     INTEGERS(1, 1, 8)},
    {0, "filter", "SPEC", "sharpen, blur:SIGMA, bloom, kernel:FILE or off", SCENE(filter),
     .kind = OPTION_FILTER, .count = 1, .low = 0.01, .high = OPR_MAX_SIGMA},
    {0, "show", 0, "the picture, the depth received, or samples per pixel", SCENE(view.display),
     CHOICE(displays, 0), .viewing = true},
    {0, "box", 0, "the volume's outline (default: in the window only)", SCENE(view.box),
     CHOICE(toggles, 1)},

    {"Window", "overlay", 0, "the on-screen display", SCENE(overlay), CHOICE(toggles, 1),
     .viewing = true},
    {0, "panel", 0, "the side panel (default: from a width of 800)", SCENE(panel),
     CHOICE(toggles, 1), .viewing = true},
    {0, "slices", 0, "start with `layout side`, unless a layout is set",
     SCENE(slices.opens_with_column), .kind = OPTION_FLAG, .viewing = true},

    {"Slices", "layout", "KIND", "3d, axial, coronal, sagittal (or xy, xz, yz), four, side",
     SCENE(slices.layout), CHOICE(layouts, 1), .alias = plane_aliases, .viewing = true},
    {0, "cursor", "X,Y,Z", "where they meet (default: the middle voxel)", SCENE(slices.cursor), POINT,
     .viewing = true},
    {0, "slice-view", "X,Y,Z,ZOOM", "the slices' centre and magnification", SCENE(slices.view),
     NUMBERS(4, -FAR, FAR), .fault = bad_magnification, .viewing = true},
    {0, "crosshair", 0, "default: on where several slices show", SCENE(slices.crosshair),
     CHOICE(toggles, 1), .viewing = true},
    {0, "slice-axes", "KIND", "those of a volume (default), the world, a mesh or ruler",
     SCENE(slices.axes), CHOICE(axes_of_slices, 0)},
    {0, "slice-along", "N", "which, from 1 (default: first volume, last mesh or ruler)",
     SCENE(slices.along), INTEGERS(1, 1, MAX_MARKS)},
    {0, "slab", "THICKNESS", "show the brightest value within it", SCENE(slices.slab),
     NUMBERS(1, 0, FAR)},
    {0, "slice-plane", "KIND", "show the axial, coronal or sagittal slice in 3D; or off",
     SCENE(slices.plane), CHOICE(planes, 1), .alias = plane_aliases},
    {0, "slice-range", "LOW,HIGH", "black and white on the last volume's slices",
     VOLUME(slice_range), NUMBERS(2, -1e38, 1e38), .fault = bad_range},
    {0, "slice-window", "NAME", "the same for CT: soft, liver, lung, bone, brain or angio",
     VOLUME(slice_window), CHOICE(windows, 1)},
    {0, "slice-opacity", "A", "of the last volume as an overlay, or of its labels",
     VOLUME(slice_opacity), SHARE},
    {0, "slice-labels", 0, "how its labels show (default fill)", VOLUME(outlines_labels),
     CHOICE(label_drawings, 0)},

    {"Annotations", "marker", 0, "which way the axes point (default: in the window only)",
     SCENE(view.marker), TOGGLE},
    {0, "scale-bar", 0, "true at the camera's target (default: on slices)", SCENE(view.scale_bar),
     TOGGLE},
    {0, "scale-bar-length", "LENGTH", "default: a round one", SCENE(view.scale_bar_length),
     POSITIVE(1, FAR)},
    {0, "legend", 0, "each volume's colours and values (default: with one slice or four)", SCENE(view.legend),
     TOGGLE},
    {0, "time-label", 0, "the frame's number or time", SCENE(view.time_label), .kind = OPTION_FLAG},
    {0, "time-step", "SECONDS", "between frames, for that label (default: the file's)", SCENE(view.time_step),
     POSITIVE(1, FAR)},
    {0, "text-size", "PIXELS", "default: in proportion to the picture",
     SCENE(view.text_pixels), POSITIVE(1, 4096)},
    {0, "coordinates", 0, "how positions are read out; ras is MNI's (default lps)",
     SCENE(view.coordinates), CHOICE(spaces, 1), .viewing = true},

    {"Measurements, each of which may end in ,NAME", "ruler", "X,Y,Z,X,Y,Z",
     "a line between two points, with its length", SCENE(marks[MARK_RULER]), LIST(6, ruler)},
    {0, "angle", "X,Y,Z,X,Y,Z,X,Y,Z", "the angle at the middle point", SCENE(marks[MARK_ANGLE]),
     LIST(9, angle), .fault = bad_angle},
    {0, "point", "X,Y,Z", "a point", SCENE(marks[MARK_POINT]), LIST(3, point)},
    {0, "sphere", "X,Y,Z,RADIUS", "with its volume, and the mean and deviation within it",
     SCENE(marks[MARK_SPHERE]), LIST(4, sphere), .fault = bad_sphere},

    {"Camera, in the world's coordinates", "eye", "X,Y,Z", "default: far enough to see all that is visible",
     SCENE(camera.eye), POINT, .viewing = true},
    {0, "target", "X,Y,Z", "default: the centre of that; with `eye`, of the scene", SCENE(camera.target), POINT,
     .viewing = true},
    {0, "up", "X,Y,Z", "default 0,0,1", SCENE(camera.up), POINT, .viewing = true},
    {0, "azimuth", "DEGREES", "turn the eye about up: 0 is the front, 90 the left",
     SCENE(camera.azimuth), NUMBERS(1, -1e6, 1e6), .is_optional = true, .viewing = true},
    {0, "elevation", "DEGREES", "and raise it: 90 is above", SCENE(camera.elevation),
     NUMBERS(1, -90, 90), .is_optional = true, .viewing = true},
    {0, "fov", "DEGREES", "vertical field of view (default 30)", SCENE(camera.fov_degrees),
     POSITIVE(1, 179), .viewing = true},
    {0, "ortho", "HEIGHT", "an orthographic view of this height", SCENE(camera.ortho_height),
     POSITIVE(1, FAR), .viewing = true},
    {0, "near", "D", "near plane (default: fitted to the scene)", SCENE(camera.near),
     NUMBERS(1, -FAR, FAR), .viewing = true, .is_optional = true},
    {0, "far", "D", "far plane (default: fitted to the scene)", SCENE(camera.far),
     POSITIVE(1, FAR), .viewing = true, .is_optional = true},

    {"Volume (the last one named)", "tf", "FILE",
     "transfer function (default: by `content` and values)", VOLUME(property),
     .kind = OPTION_PROPERTY_FILE},
    {0, "preset", "NAME", "a built-in transfer function; see below", VOLUME(property),
     .kind = OPTION_PRESET, .choice = presets},
    {0, "colormap", "NAME", "a colour map over `range`; see below", VOLUME(property),
     .kind = OPTION_COLORMAP, .choice = colormaps},
    {0, "color", "R,G,B", "one colour, growing stronger over `range`", VOLUME(property),
     .kind = OPTION_PROPERTY_COLOR, .count = 3, .high = 1, .fault = no_color},
    {0, "range", "LOW,HIGH", "the values that the function spans", VOLUME(range),
     NUMBERS(2, -1e38, 1e38), .fault = bad_range},
    {0, "log", 0, "spread that range logarithmically", VOLUME(logarithmic), .kind = OPTION_FLAG},
    {0, "threshold", "VALUE", "leave clear what is nearer to 0, on both sides", VOLUME(threshold),
     NUMBERS(1, 0, 1e38)},
    {0, "see-through", "A", "how strongly it shows through the other volumes, 0..1",
     VOLUME(see_through), SHARE},
    {0, "mode", "MODE", "composite, mip, minip, average or iso", VOLUME(mode), CHOICE(modes, 1)},
    {0, "iso", "VALUE[,OPACITY]", "add an isosurface; up to 4", VOLUME(surfaces),
     LIST(2, isosurface), .omissible = 1, .fault = bad_surface},
    {0, "opacity-unit", "MM", "the length that opacity refers to; longer is clearer",
     VOLUME(opacity_unit_mm), POSITIVE(1, FAR)},
    {0, "lighting", 0, "default: what the transfer function says", VOLUME(lighting),
     CHOICE(lightings, 1)},
    {0, "sampling", "KIND", "linear, nearest or cubic (default: likewise)", VOLUME(sampling),
     CHOICE(samplings, 1)},
    {0, "light", "X,Y,Z", "towards the shadows' light (default: it follows the eye)",
     SCENE(view.light), NUMBERS(3, -FAR, FAR), .fault = no_direction},
    {0, "step", "VOXELS", "distance between samples (default 0.5 to 1)",
     SCENE(view.step_voxels), POSITIVE(1, 1024)},
    {0, "refine", "N", "divide the step at rest (default 4, or 1 with `step`)",
     SCENE(view.refinement), INTEGERS(1, 1, OPR_MAX_REFINEMENT)},
    {0, "jitter", 0, "shift each ray's samples, against wood grain", SCENE(view.jitter),
     CHOICE(toggles, 1)},
    {0, "plain-steps", 0, "no longer steps and no pre-integration", SCENE(view.plain_steps),
     .kind = OPTION_FLAG},
    {0, "series", "ID", "a DICOM series' number or UID, or an OME image's index",
     VOLUME(source.series), .kind = OPTION_TEXT},
    {0, "array", "NAME", "which array, in a file of several", VOLUME(source.array), .kind = OPTION_TEXT},
    {0, "level", "N", "insist on this level of a pyramid; 0 is the finest", VOLUME(source.level),
     INTEGERS(1, 0, 64)},
    {0, "channel", "N|all|rgb|magnitude", "counted from 0 (default: by `content`)",
     VOLUME(channel), .kind = OPTION_CHANNEL, .count = 1, .high = INT_MAX},
    {0, "solo", "N", "show only one of all volumes and channels, counted from 1", SCENE(solo),
     INTEGERS(1, 0, OPR_MAX_INSTANCES)},
    {0, "frame", "N", "time point, from 0; volumes that name none follow", VOLUME(frame),
     INTEGERS(1, 0, INT_MAX), .viewing = true},
    {0, "pin-frame", 0, "keep it at that time point while the others play", VOLUME(pins_frame),
     .kind = OPTION_FLAG},
    {0, "fit-frame", "N", "the one that a default function suits (default: all)",
     VOLUME(fit_frame), INTEGERS(1, 0, INT_MAX)},
    {0, "content", "KIND", "ct, mr, pet, dose, labels, fluorescence, scalar, vector...",
     VOLUME(content), CHOICE(contents, 1)},
    {0, "axes", "LETTERS", "what its axes are, slowest first, out of tczyx", VOLUME(source.axes),
     .kind = OPTION_TEXT},
    {0, "unit", 0, "of its coordinates, in place of the file's", VOLUME(source.unit),
     CHOICE(units, 1)},
    {0, "spacing", "X,Y,Z", "voxel size in mm or `unit`, in place of the file's",
     VOLUME(source.spacing_mm), POSITIVE(3, FAR)},
    {0, "missing", "VALUE|none", "the value that stands for no data", VOLUME(source.missing),
     .kind = OPTION_MISSING},
    {0, "scene-format", "N", "1 keeps the defaults that such a scene was saved with",
     VOLUME(source.format), INTEGERS(1, 0, 1)},
    {0, "raw-size", "XxYxZ", "read the file as bare voxels", VOLUME(source.raw_size),
     INTEGERS(3, 1, INT_MAX)},
    {0, "raw-type", "TYPE", "uint8, int16, uint16, float32, float64 and so on",
     VOLUME(source.raw_type), CHOICE(voxel_types, 1)},
    {0, "raw-endian", 0, "byte order (default little)", VOLUME(source.raw_big_endian),
     CHOICE(byte_orders, 0)},
    {0, "raw-offset", "BYTES", "before the first voxel", VOLUME(source.raw_offset),
     INTEGERS(1, 0, INT_MAX)},

    {"Channel N of the last volume named", "hide-channel", "N", "leave it out",
     VOLUME(channels.hidden), LIST(1, channel), .fault = bad_channel},
    {0, "channel-color", "N,R,G,B", "one colour, in place of its function's",
     VOLUME(channels.colors), LIST(4, channel_color), .fault = bad_channel_color},
    {0, "channel-range", "N,LOW,HIGH", "stretch its transfer function over these values",
     VOLUME(channels.ranges), LIST(3, channel_range), .fault = bad_channel_range},
    {0, "opacity-point", "N,VALUE,A", "up to 64 points, in place of its function's opacity",
     VOLUME(channels.opacity_points), LIST(3, opacity_point), .fault = bad_point},
    {0, "color-point", "N,VALUE,R,G,B", "the same for its colours", VOLUME(channels.color_points),
     LIST(5, color_point), .fault = bad_point},

    {"Place (of the last volume named)", "transform", "MATRIX|FILE",
     "12 or 16 numbers row by row, or an ITK .tfm", VOLUME(transform), .kind = OPTION_TRANSFORM},
    {0, "turn", "X,Y,Z", "then turn it about its centre: degrees about each axis", VOLUME(turn),
     NUMBERS(3, -1e6, 1e6)},
    {0, "move", "X,Y,Z", "and move it, with its labels", VOLUME(move), NUMBERS(3, -FAR, FAR)},

    {"Cuts and labels (of the last volume named)", "crop", "X,Y,Z,X,Y,Z",
     "keep the box between two corners", VOLUME(cuts.crop), BOX},
    {0, "clip", "A,B,C,D", "keep Ax+By+Cz+D >= 0; up to 6 planes", VOLUME(cuts.planes),
     LIST(4, plane), .fault = no_direction},
    {0, "crop-all", "X,Y,Z,X,Y,Z", "`crop` for every volume", SCENE(cuts.crop), BOX},
    {0, "clip-all", "A,B,C,D", "`clip` for every volume", SCENE(cuts.planes), LIST(4, plane),
     .fault = no_direction},
    {0, "scissors", "X,Y,Z,W,POINTS", "hide what that eye sees within an outline",
     VOLUME(scissors.hidden), LIST(4, outline), .fault = bad_eye},
    {0, "scissors-keep", "X,Y,Z,W,POINTS", "hide what it sees outside", VOLUME(scissors.kept),
     LIST(4, outline), .fault = bad_eye},
    {0, "labels", "FILE", "colour it by a segmentation", VOLUME(labels.source),
     .kind = OPTION_LABELS},
    {0, "mask", "FILE", "show it only where a segmentation is not 0", VOLUME(labels.source),
     .kind = OPTION_MASK},
    {0, "label-series", "ID", "`series` for that segmentation", VOLUME(labels.series),
     .kind = OPTION_TEXT},
    {0, "hide-labels", "LIST", "such as 0,3,7-9", VOLUME(labels.hidden), .kind = OPTION_LABEL_LIST},
    {0, "only-labels", "LIST", "hide all but these", VOLUME(labels.only),
     .kind = OPTION_LABEL_LIST},
    {0, "label-color", "LABEL,R,G,B", "each 0..1; up to 64 labels", VOLUME(labels.colors),
     LIST(4, label_color), .fault = bad_label_color},

    {"Mesh (the last one named)", "mesh", "FILE", "add a mesh or point cloud", MESH(source.path),
     .kind = OPTION_PATH},
    {0, "mesh-color", "R,G,B", "each 0..1 (default: the file's colours)", MESH(color),
     NUMBERS(3, 0, 1), .is_optional = true},
    {0, "mesh-opacity", "A", "0..1, of each surface (default 1)", MESH(opacity), NUMBERS(1, 0, 1)},
    {0, "mesh-space", 0, "default: the file's SPACE= tag, else lps", MESH(source.space),
     CHOICE(spaces, 1)},
    {0, "mesh-scale", "MM", "the length of the file's unit: 1000 for metres", MESH(source.scale),
     POSITIVE(1, FAR)},
    {0, "mesh-transform", "MATRIX|FILE", "12 or 16 numbers row by row, or an ITK .tfm",
     MESH(source.transform), .kind = OPTION_TRANSFORM},
    {0, "mesh-aim", "ENTRY,TARGET", "lay it along that line, with its tip at the target",
     MESH(aim), NUMBERS(6, -FAR, FAR), .is_optional = true, .fault = bad_line},
    {0, "mesh-flip", 0, "its tip is the thicker end", MESH(is_flipped), .kind = OPTION_FLAG},
    {0, "mesh-slide", "LENGTH", "move it along its own axis, tip first", MESH(slide),
     NUMBERS(1, -FAR, FAR)},
    {0, "mesh-turn", "X,Y,Z", "then turn it about its centre: degrees about each axis", MESH(turn),
     NUMBERS(3, -1e6, 1e6)},
    {0, "mesh-move", "X,Y,Z", "and move it", MESH(move), NUMBERS(3, -FAR, FAR)},
    {0, "mesh-hidden", 0, "load it, but leave it out", MESH(hidden), .kind = OPTION_FLAG},
    {0, "mesh-point-size", "PIXELS", "for a point cloud (default 3)", MESH(point_pixels),
     NUMBERS(1, 1, 63)},

    {"Movies, as MP4 or numbered PNGs", "turntable", "FRAMES", "one turn about the camera's up",
     SCENE(movie.turntable), INTEGERS(1, 0, MAX_MOVIE_FRAMES)},
    {0, "keyframe", "N,EYE,TARGET[,UP]", "the camera at frame N; up to 64", SCENE(movie.keyframes),
     LIST(10, keyframe), .omissible = 3, .fault = bad_keyframe},
    {0, "play", 0, "go through the volumes' time points", SCENE(movie.plays), .kind = OPTION_FLAG},
    {0, "fps", "N", "frames a second (default 30)", SCENE(movie.per_second),
     NUMBERS(1, 0.01, 1000)},

    {0, "depth-mode", "MODE", "how depth reaches the marcher; see below", SCENE(view.depth_mode),
     CHOICE(depth_modes, 0), .viewing = true},
    {0, "depth-format", "FORMAT", "draw into an FBO with d16, d24, d24s8, d32f or d32fs8",
     SCENE(view.depth_format), CHOICE(depth_formats, 1), .viewing = true},
    {0, "reversed-z", 0, "depth 1 at the near plane and 0 at the far", SCENE(view.reversed_z),
     .kind = OPTION_FLAG, .viewing = true},
    {0, "skipping", 0, "skip empty space; the pixels are the same", SCENE(view.skipping),
     CHOICE(toggles, 1), .viewing = true},
};
// clang-format on

const size_t option_count = OPR_COUNT(options);
_Static_assert(OPR_COUNT(options) <= MAX_OPTIONS, "raise MAX_OPTIONS");

const option *option_named(const char *name)
{
    for (const option *o = options; o < options + option_count; o++)
        if (strcmp(o->name, name) == 0)
            return o;
    return NULL;
}

bool option_is_about_reading(const option *o)
{
    _Static_assert(offsetof(volume_settings, source) == 0 && offsetof(mesh_settings, source) == 0,
                   "the source comes first");
    return (o->scope == SCOPE_VOLUME && o->offset < sizeof(source_settings)) ||
           (o->scope == SCOPE_MESH && o->offset < sizeof(mesh_source));
}

bool option_takes_file(const option *o)
{
    return o->kind == OPTION_PATH || o->kind == OPTION_PROPERTY_FILE || o->kind == OPTION_LABELS ||
           o->kind == OPTION_MASK || o->kind == OPTION_TRANSFORM;
}

const char *option_choice_name(const char *option_name, int value)
{
    const option *o = option_named(option_name);
    return o && o->choice ? o->choice(value) : NULL;
}

void option_list_choices(const option *o, const char *separator, char *text, size_t size)
{
    size_t used = 0;
    *text = '\0';
    for (int value = (int)o->low; o->choice(value) && used < size; value++)
        used += (size_t)snprintf(text + used, size - used, "%s%s", used ? separator : "",
                                 o->choice(value));
}

void option_argument(const option *o, char *text, size_t size)
{
    if (!o->argument && o->choice)
        option_list_choices(o, "|", text, size);
    else
        snprintf(text, size, "%s", o->argument ? o->argument : "");
}

void options_respell(const char *text, const char *prefix, const option *(*find)(const char *name),
                     char *out, size_t size)
{
    size_t used = 0;
    *out = '\0';
    while (*text && used < size) {
        const char *end = *text == '`' ? strchr(text + 1, '`') : NULL;
        char name[32] = "";
        if (end)
            snprintf(name, sizeof name, "%.*s", (int)strcspn(text + 1, " `"), text + 1);
        const bool is_option = end && find(name);
        const int length = is_option ? (int)(end - text) - 1 : 1;
        used += (size_t)snprintf(out + used, size - used, "%s%.*s", is_option ? prefix : "", length,
                                 text + is_option);
        text = is_option ? end + 1 : text + 1;
    }
}
