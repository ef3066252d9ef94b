/// Transfer functions: how values look.
#ifndef OPALRAY_TRANSFER_H
#define OPALRAY_TRANSFER_H

#include <opalray/volume.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Curves are linear between points and constant beyond the ends. Two points at one value make a
/// step. Points are in rising order of value.
typedef struct opr_opacity_point {
    double value;
    double opacity; ///< 0..1
} opr_opacity_point;

typedef struct opr_color_point {
    double value;
    double rgb[3]; ///< Display values, 0..1.
} opr_color_point;

typedef enum opr_lighting {
    OPR_LIGHTING_DEFAULT = 0,
    OPR_LIGHTING_OFF = 1,
    OPR_LIGHTING_PHONG = 2, ///< A two-sided headlight on the gradient.

    /// The scene's light with soft shadows, and ambient occlusion. Every instance that is not a
    /// projection casts them, however it is lit itself.
    OPR_LIGHTING_SHADOWS = 3,
} opr_lighting;

/// The three projections reduce the values along a ray to one, and show its colour and its opacity
/// as they stand, unlit. Whatever lies behind them ends their rays as far as it is opaque.
typedef enum opr_mode {
    OPR_MODE_DEFAULT = 0,
    OPR_MODE_COMPOSITE = 1, ///< Emission and absorption.
    OPR_MODE_MAXIMUM = 2,
    OPR_MODE_MINIMUM = 3,
    OPR_MODE_AVERAGE = 4, ///< By length.
    OPR_MODE_ISO = 5,     ///< Surfaces, in the function's colours.
} opr_mode;

enum { OPR_MAX_ISOSURFACES = 4 };

/// The boundary of the solid in which values are at least `value`, unless `iso_background` turns it
/// around. Cuts through it are capped.
typedef struct opr_isosurface {
    double value;
    double transparency; ///< 0..1
} opr_isosurface;

/// Lit colour = colour x (ambient + diffuse x f) + specular x f^specular_power, f = |normal . ray|.
typedef struct opr_material {
    double ambient, diffuse, specular, specular_power;
} opr_material;

typedef struct opr_transfer_params {
    size_t struct_size;
    const opr_opacity_point *opacity; ///< By data value. At least one point.
    size_t opacity_count;
    const opr_color_point *color; ///< By data value. Default: white.
    size_t color_count;

    /// A factor on opacity, by gradient magnitude: data units per mean voxel spacing, saturating
    /// at a quarter of the data range. Default: 1 everywhere.
    const opr_opacity_point *gradient_opacity;
    size_t gradient_opacity_count;

    /// A path of length L at opacity a lets (1 - a)^(L / unit) through. Default 1.
    double opacity_unit_mm;
    opr_lighting lighting; ///< Default off.
    opr_sampling sampling; ///< Default linear.
    opr_material material; ///< Default, where all four are zero: 0.25, 0.75, 0.2, 24.

    opr_mode mode; ///< Default composite.

    /// For OPR_MODE_ISO, in any order. Default: one, opaque, where opacity first reaches half of
    /// its greatest.
    const opr_isosurface *isosurfaces;
    size_t isosurface_count;

    /// Colour and opacity are linear in the logarithm of the value, so that a function can span
    /// many decades. The points of a curve that has several must lie above 0.
    bool logarithmic;

    /// A value of the empty space around isosurfaces. The solid of a surface below it holds
    /// the lower values, so two surfaces around a background of 0 give the two lobes of an orbital.
    /// Copied; see opr_volume_find_background(). Default: below every surface.
    const double *iso_background;
} opr_transfer_params;
#define opr_transfer_params(...) OPR_SIZED(opr_transfer_params, __VA_ARGS__)

/// How values look. Immutable: to edit one, create another from its description; a renderer
/// notices the change by itself. Threads: any number may use one at once.
typedef struct opr_transfer opr_transfer;

/// Copies the points. Errors: OPR_ERR_ARGUMENT, OPR_ERR_MEMORY.
OPR_API opr_status opr_transfer_create(const opr_transfer_params *params, opr_transfer **out,
                                       opr_error *err);

/// In the place of a frame, for what is fitted to a volume: a few frames from the first to the
/// last.
enum { OPR_ALL_FRAMES = -1 };

/// A transfer function tells labels apart up to this one. Draw a volume with greater ones as its
/// own opr_label_map too.
enum { OPR_MAX_TABLE_LABEL = 4000 };

typedef struct opr_default_params {
    size_t struct_size;
    int channel, frame;
    opr_content content; ///< Default: opr_volume_find_content().
    opr_mode mode;       ///< Default: whichever suits the content.
    double range[2];     ///< As in opr_ramp_params.
    bool logarithmic;

    /// The volume's other channels are shown too, so this one needs a colour of its own.
    bool is_one_of_several;
} opr_default_params;
#define opr_default_params(...) OPR_SIZED(opr_default_params, __VA_ARGS__)

/// Makes the function that suits a volume's content and values. `params` may be NULL.
/// Errors: as opr_volume_load().
OPR_API opr_status opr_transfer_create_default(const opr_volume *volume,
                                               const opr_default_params *params, opr_transfer **out,
                                               opr_error *err);

/// The same with all else left to its default.
OPR_API opr_status opr_transfer_create_automatic(const opr_volume *volume, int channel, int frame,
                                                 opr_transfer **out, opr_error *err);

typedef struct opr_colormap {
    const char *name;
    const char *summary;
} opr_colormap;

/// The colour maps built in, from index 0; NULL past the last.
OPR_API const opr_colormap *opr_colormap_at(size_t index);

typedef struct opr_ramp_params {
    size_t struct_size;
    int channel, frame;
    opr_mode mode;

    const char *colormap; ///< By name. Default: one colour.
    double rgb[3];        ///< That colour. Default white.

    /// The values at the two ends. Default: a microscope's own, or percentiles of what this mode
    /// shows.
    double range[2];
    bool logarithmic;
} opr_ramp_params;
#define opr_ramp_params(...) OPR_SIZED(opr_ramp_params, __VA_ARGS__)

/// Makes a function whose opacity rises across a range of values, as suits a projection, a channel
/// of a microscope or a simulation. `params` may be NULL. Errors: as opr_volume_load().
OPR_API opr_status opr_transfer_create_ramp(const opr_volume *volume, const opr_ramp_params *params,
                                            opr_transfer **out, opr_error *err);
OPR_API void opr_transfer_destroy(opr_transfer **transfer);

/// The description with every default filled in. Lasts as long as the function.
OPR_API const opr_transfer_params *opr_transfer_describe(const opr_transfer *transfer);

/// The colour of a value, and then its opacity per unit.
OPR_API void opr_transfer_evaluate(const opr_transfer *transfer, double value, double rgba[4]);

#ifdef __cplusplus
}
#endif

#endif
