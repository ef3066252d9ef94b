/// Opalray's files: volumes, meshes, transfer functions and pictures.
///
/// Every message names the file. Numbers are read the same way in every locale.
/// Threads: any function here may run on any thread.
#ifndef OPALRAY_IO_H
#define OPALRAY_IO_H

#include <opalray/opalray.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum opr_file_kind {
    OPR_FILE_VOLUME = 1,
    OPR_FILE_MESH = 2,
    OPR_FILE_TRANSFER = 3,
} opr_file_kind;

typedef struct opr_format {
    const char *name;       ///< "NRRD"
    const char *extensions; ///< ".nrrd .nhdr"
    opr_file_kind kind;

    /// NULL, unless this build lacks the format: then the Debian packages that it needs.
    const char *missing;
} opr_format;

/// The known formats, from index 0; NULL past the last.
OPR_API const opr_format *opr_format_at(size_t index);

/// Finds the format of a file or folder, from its content where that tells and else from its
/// name. Errors: OPR_ERR_ARGUMENT, OPR_ERR_IO, OPR_ERR_FORMAT.
OPR_API opr_status opr_file_identify(const char *path, const opr_format **out, opr_error *err);

// ---- Volumes ----

/// Hears how far a long step has come, from 0 to 1, on the thread of the call that takes the time.
/// Return false to abandon it: that call then fails with OPR_ERR_CANCELLED.
typedef struct opr_progress {
    bool (*report)(void *user, double fraction);
    void *user;
} opr_progress;

/// One of the volumes that a file or folder holds. Its texts come from the file, and are never
/// NULL.
typedef struct opr_offer {
    bool is_series;   ///< Otherwise it is an array.
    bool is_chosen;   ///< It is the one that is being opened.
    const char *name; ///< What `series` or `array` takes to choose it.
    const char *description, *patient, *date;
    size_t images; ///< Of a DICOM series; otherwise 0.
} opr_offer;

typedef struct opr_offers {
    void (*hear)(void *user, const opr_offer *offer); ///< The offer lasts for the call.
    void *user;
} opr_offers;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): fields are only ever appended
typedef struct opr_open_params {
    size_t struct_size;

    /// Replaces the file's spacing, keeping its origin and directions. Default: the file's, or 1.
    double spacing_mm[3];

    /// For headerless files. A size or type given here makes any file raw; what is left at zero
    /// comes from a name like `skull_256x256x113_uint16.raw`.
    int64_t raw_size[3];
    int64_t raw_offset; ///< Bytes before the first voxel.
    opr_type raw_type;
    bool raw_big_endian;

    opr_log log; ///< Used during the call only.

    /// These choose within a file that holds several volumes; a note lists the others. `series` is
    /// a DICOM series' number or UID, or an OME image's index. It may also be the `series` of an
    /// earlier volume's header: then those very images open, or nothing does.
    const char *series; ///< Default: the largest.
    const char *array;  ///< The name of an array. Default: VTK's active scalars, or the largest.
    int level;          ///< Of an OME-Zarr pyramid; it becomes the volume's level 0.

    /// Used while opening and in every later read of voxels, so `user` must outlive the volume.
    opr_progress progress;

    uint64_t memory_budget; ///< These two are as in opr_volume_params.
    const opr_team *team;

    /// What the file's axes are, slowest first, in letters from "tczyx". Default: as it says.
    const char *axes;

    /// The unit of the file's coordinates, origin included, in place of any that it states.
    /// `spacing_mm` is then in this unit too.
    opr_unit unit;

    /// A file that states no geometry takes this volume's, if both have the same size. For masks.
    const opr_volume *grid_of;

    /// Set this to 1 for a volume that a scene of format 1 names. It then keeps the place and the
    /// scale of values that such a scene was saved with, where defaults have since moved.
    int scene_format;

    /// In place of the file's own rule, if `sets_missing`.
    bool sets_missing;
    opr_missing missing;
    double missing_value; ///< For OPR_MISSING_STATED, as a data value.

    /// It is wanted as a label map. A fractional DICOM segmentation then gives labels, not
    /// fractions.
    bool as_labels;

    /// Hears of each series or array that there is to choose from, even if opening the chosen one
    /// then fails. Used during the call only.
    opr_offers offers;

    /// Insist on `level`, as opr_volume_params describes. Any level above 0 implies it. Otherwise a
    /// renderer may finish at a coarser level where the finest exceeds its memory budget.
    bool keeps_level;
} opr_open_params;
#define opr_open_params(...) OPR_SIZED(opr_open_params, __VA_ARGS__)

/// Reads a volume's header; the voxels are read when first needed (see opr_volume_load()).
/// `path` is a file, a folder, or a pattern for files of one folder, such as `run/step_*.vti`.
/// `params` may be NULL. Release it with opr_volume_destroy().
/// Errors: OPR_ERR_ARGUMENT, OPR_ERR_IO, OPR_ERR_FORMAT, OPR_ERR_UNSUPPORTED, OPR_ERR_MEMORY.
OPR_API opr_status opr_volume_open(const char *path, const opr_open_params *params,
                                   opr_volume **out, opr_error *err);

/// An array as NumPy and DLPack describe one.
typedef struct opr_ndarray {
    size_t struct_size;
    const void *data; ///< Its first element.
    opr_type type;
    opr_memory memory;
    int dimensions;
    int64_t shape[5], strides[5]; ///< The strides are in bytes, and may be negative.
} opr_ndarray;
#define opr_ndarray(...) OPR_SIZED(opr_ndarray, __VA_ARGS__)

/// Borrows an array, as the volume that it would be in a .npy file. `name` is for messages, and
/// `params` may be NULL. Errors: OPR_ERR_ARGUMENT, OPR_ERR_UNSUPPORTED, OPR_ERR_MEMORY.
OPR_API opr_status opr_volume_open_array(const opr_ndarray *array, const char *name,
                                         const opr_open_params *params, opr_volume **out,
                                         opr_error *err);

/// How many of the first of these files are named like the steps of one series, as `step_0001.vti`
/// is; 0 if they are not. `pattern` then becomes a path that opr_volume_open() takes for just those
/// files, or "" if none fits.
OPR_API size_t opr_series_pattern(const char *const *paths, size_t count, char *pattern,
                                  size_t size);

/// Calls `found` with the path of each file that opr_volume_open() would read as a slice of this
/// folder of PNG pictures, and with none for a path of any other kind. A program that writes
/// pictures can so keep clear of its own input. Errors: as opr_volume_open().
OPR_API opr_status opr_png_slices_list(const char *folder,
                                       void (*found)(void *user, const char *path), void *user,
                                       opr_error *err);

// ---- Meshes ----

typedef enum opr_space {
    OPR_SPACE_DEFAULT = 0, ///< What the file's `SPACE=` tag says, and LPS without one.
    OPR_SPACE_LPS = 1,
    OPR_SPACE_RAS = 2,
} opr_space;

/// A file's coordinates are scaled, then converted from their space to LPS, and then transformed.
typedef struct opr_mesh_params {
    size_t struct_size;
    opr_log log;     ///< Used during the call only.
    opr_space space; ///< The space that the file's coordinates are in.
    double unit_mm;  ///< The length of the file's unit: 1000 for metres. Default: the format's.

    /// Moves the mesh within LPS millimetres: column-major, affine and invertible. If it mirrors,
    /// the triangles are turned over, so that their fronts stay outside. Default: the identity.
    double transform[16];

    opr_progress progress; ///< Used during the call only.
    opr_unit default_unit; ///< Without `unit_mm`, for a format that has no unit. Default: mm.
} opr_mesh_params;
#define opr_mesh_params(...) OPR_SIZED(opr_mesh_params, __VA_ARGS__)

/// A surface, or without triangles a cloud of points. It has at least one vertex, and finite
/// coordinates. Only the library makes these; later releases may add fields at the end.
typedef struct opr_mesh {
    size_t vertex_count;
    size_t triangle_count;        ///< 0 for a point cloud.
    float *positions;             ///< Three a vertex, in LPS millimetres.
    uint32_t *indices;            ///< Three a triangle; NULL for a point cloud.
    double low_mm[3], high_mm[3]; ///< The box around the triangles or the points, in LPS.
    opr_space file_space;         ///< What the coordinates were converted from; never the default.

    /// Red, green and blue for each vertex, as sRGB from 0 to 1; NULL if the file has no colours.
    /// Where it colours only some vertices, the others are white.
    float *colors;

    /// The same positions, less `centre_mm`. These keep their precision far from the world's
    /// origin.
    float *offsets;
    double centre_mm[3];

    /// What the file measures in. Without a unit, or `unit_mm`, the coordinates are its bare
    /// numbers.
    opr_unit unit;
} opr_mesh;

/// `params` may be NULL. Errors: as opr_volume_open().
OPR_API opr_status opr_mesh_load(const char *path, const opr_mesh_params *params, opr_mesh **out,
                                 opr_error *err);
OPR_API void opr_mesh_destroy(opr_mesh **mesh);

/// Reads a transform for opr_mesh_params, and leaves `matrix` alone on failure. The file holds 12
/// or 16 numbers, row by row, or is an ITK `.tfm` with a linear transform. ITK stores the
/// direction of resampling, so its transform is inverted: the mesh moves as the moving image does.
/// Errors: as opr_volume_open().
OPR_API opr_status opr_transform_load(const char *path, double matrix[16], opr_error *err);

/// The same from a string, such as "1 0 0 5  0 1 0 0  0 0 1 0".
/// Errors: OPR_ERR_ARGUMENT, OPR_ERR_FORMAT, OPR_ERR_UNSUPPORTED.
OPR_API opr_status opr_transform_parse(const char *text, double matrix[16], opr_error *err);

// ---- Transfer functions ----

/// Reads a transfer-function file for use with one channel of `volume`. The volume may be NULL
/// for formats in absolute data units, which are Slicer's. Errors: as opr_volume_open().
OPR_API opr_status opr_transfer_load(const char *path, const opr_volume *volume, int channel,
                                     opr_transfer **out, opr_error *err);

/// Writes 3D Slicer's `.vp.json`, whole or not at all. That format has no mode and no shadows,
/// which become Phong lighting, and it takes logarithmic curves as many straight pieces. Errors: as
/// opr_file_write().
OPR_API opr_status opr_transfer_save(const char *path, const opr_transfer *transfer,
                                     opr_error *err);

/// The bytes that opr_transfer_save() would write. Release them with free().
/// Errors: OPR_ERR_ARGUMENT, OPR_ERR_MEMORY.
OPR_API opr_status opr_transfer_encode(const opr_transfer *transfer, void **bytes, size_t *size,
                                       opr_error *err);

typedef struct opr_preset {
    const char *name;
    const char *summary;
} opr_preset;

/// The presets built in, from index 0; NULL past the last.
OPR_API const opr_preset *opr_preset_at(size_t index);

/// Makes a preset for one channel of `volume`. CT presets are in Hounsfield units and accept a
/// NULL volume; the others stretch over its values.
/// Errors: OPR_ERR_ARGUMENT for an unknown name, and those of opr_volume_load().
OPR_API opr_status opr_transfer_create_preset(const char *name, const opr_volume *volume,
                                              int channel, opr_transfer **out, opr_error *err);

// ---- Filters ----

/// Reads a convolution kernel: a text file with a row of numbers on each line, top row first,
/// separated by spaces or commas. `#` starts a comment. Errors: as opr_volume_open().
OPR_API opr_status opr_filter_load(const char *path, opr_filter **out, opr_error *err);

// ---- Writing ----

/// Writes a file whole or not at all: on failure an older file of that name is untouched. Symbolic
/// links are followed, a replaced file keeps its mode, and a read-only one is refused. Devices and
/// pipes are written directly. Errors: OPR_ERR_ARGUMENT, OPR_ERR_IO, OPR_ERR_MEMORY.
OPR_API opr_status opr_file_write(const char *path, const void *bytes, size_t size, opr_error *err);

typedef struct opr_zarr_params {
    size_t struct_size;
    opr_log log;           ///< Hears what other readers will not see. Used during the call only.
    opr_progress progress; ///< Used during the call only.

    /// Bytes of host memory for voxels on their way. Default: half of what is free, at most.
    uint64_t memory_budget;

    /// In place of the volume's own. OPR_CONTENT_LABELS keeps values from being averaged. Default:
    /// what its facts say, and otherwise labels if its values suggest them.
    opr_content content;

    /// The path that the volume was opened from, if any. A store that would be, hold or lie inside
    /// it is refused.
    const char *source;
} opr_zarr_params;
#define opr_zarr_params(...) OPR_SIZED(opr_zarr_params, __VA_ARGS__)

/// Writes all channels and frames as a sharded OME-Zarr 0.5 pyramid, which opr_volume_open() gives
/// back with the same voxels, geometry and facts, less its description, patient and date. `path`
/// names a folder and ends in ".zarr". It is written whole or not at all, and replaces only a
/// folder that holds nothing but a Zarr store. `params` may be NULL.
/// Errors: OPR_ERR_ARGUMENT, OPR_ERR_IO, OPR_ERR_MEMORY, OPR_ERR_CANCELLED, OPR_ERR_UNSUPPORTED in
/// a build without OME-Zarr, and those of opr_volume_read().
OPR_API opr_status opr_volume_save_zarr(const opr_volume *volume, const char *path,
                                        const opr_zarr_params *params, opr_error *err);

/// Writes OPR_PIXEL_RGBA8 pixels, premultiplied and bottom row first as they were rendered, as a
/// PNG: whole or not at all, and without alpha if all are opaque. Errors: as opr_file_write().
OPR_API opr_status opr_png_write(const char *path, int width, int height, const uint8_t *pixels,
                                 opr_error *err);

/// The bytes that opr_png_write() would write. Release them with free().
/// Errors: OPR_ERR_ARGUMENT, OPR_ERR_MEMORY.
OPR_API opr_status opr_png_encode(int width, int height, const uint8_t *pixels, void **bytes,
                                  size_t *size, opr_error *err);

#ifdef __cplusplus
}
#endif

#endif
