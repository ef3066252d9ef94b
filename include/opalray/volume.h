/// Volumes: a header and a source of voxels, and what can be read from them.
#ifndef OPALRAY_VOLUME_H
#define OPALRAY_VOLUME_H

#include <opalray/facts.h>

#ifdef __cplusplus
extern "C" {
#endif

/// The first four are rendered in their own width. The others are converted when first read.
typedef enum opr_type {
    OPR_U8 = 1,
    OPR_I16 = 2,
    OPR_U16 = 3,
    OPR_F32 = 4,
    OPR_I8 = 5,
    OPR_I32 = 6,
    OPR_U32 = 7,
    OPR_I64 = 8,
    OPR_U64 = 9,
    OPR_F64 = 10,
} opr_type;

/// Bytes in one voxel, or 0 for an unknown type. Threads: any.
OPR_API size_t opr_type_size(opr_type type);

/// "uint8", "int16", "float32" and so on, or NULL for an unknown type. Threads: any.
OPR_API const char *opr_type_name(opr_type type);

typedef enum opr_memory {
    OPR_MEMORY_HOST = 0,
    OPR_MEMORY_DEVICE = 1, ///< On the renderer's CUDA device.
} opr_memory;

/// A box of voxels in one channel, frame and level. Level 0 is full resolution.
typedef struct opr_region {
    int64_t origin[3];
    int64_t size[3];
    int channel;
    int frame;
    int level;
} opr_region;

/// Writes a region, which lies inside the volume, to `voxels`: in the volume's type and the
/// host's byte order, packed, x fastest. Calls for one volume never overlap, unless it is
/// `concurrent`. They may come from the library's own threads.
typedef opr_status (*opr_read_fn)(void *user, const opr_region *region, void *voxels,
                                  opr_error *err);

enum { OPR_MAX_LEVELS = 24 };

/// One level of a pyramid.
typedef struct opr_level {
    int64_t size[3];

    /// A place in level 0 is `scale` x the place in this level + `shift`, where both count voxels
    /// from the outer corner of the first. Default: it spans the same box as level 0.
    double scale[3], shift[3];

    /// The voxels that are stored together, and so cost as much to read as any one of them.
    /// Default: rows.
    int64_t chunk[3];
} opr_level;

enum { OPR_MAX_INSTANCES = 8 }; ///< Volumes and channels in one scene.

/// Stands for channels 0, 1 and 2 as red, green and blue, wherever a channel is taken, except in a
/// region. Its value is their brightness: the greatest of the three.
enum { OPR_CHANNEL_RGB = -3 };

/// Likewise for the length of the vector whose components are the first two or three channels.
enum { OPR_CHANNEL_MAGNITUDE = -4 };

/// Processes that draw one picture together, each from its own slab of the voxels. The functions
/// do what MPI's of the same names do, on bytes; no call passes more than 1 GiB. If one member
/// fails, they must fail for the others too.
typedef struct opr_team {
    size_t struct_size;
    int rank, size;
    int neighbours; ///< Members on this machine, this one included, which share its memory.
    opr_status (*broadcast)(void *user, void *bytes, size_t size, opr_error *err); ///< From rank 0.
    opr_status (*all_to_all)(void *user, const void *sent, void *received, size_t size_each,
                             opr_error *err);
    opr_status (*all_gather)(void *user, void *parts, size_t size_each,
                             opr_error *err); ///< In place.
    void *user;
} opr_team;
#define opr_team(...) OPR_SIZED(opr_team, __VA_ARGS__)

typedef struct opr_volume_params {
    size_t struct_size;
    int64_t size[3]; ///< Voxels along x, y and z.
    opr_type type;
    int channels; ///< Default 1.
    int frames;   ///< Time points. Default 1.
    bool borrow;  ///< Use `voxels` in place. They must outlive the volume.

    /// Takes voxel centres (whole indices) to the world. Shear and mirroring are allowed.
    /// Default: `spacing_mm` along the world's axes, with the first voxel at the origin.
    double index_to_lps[16];
    double spacing_mm[3]; ///< Used only where no matrix is given. Default 1.

    double slope; ///< Data value = slope x voxel + intercept. Default 1.
    double intercept;

    /// Give either `voxels` (by default packed: x fastest, then y, z, channel, frame) or `read`.
    const void *voxels;
    opr_read_fn read;
    void (*release)(void *user); ///< Called once, when the volume is destroyed. Optional.
    void *user;

    /// Where `voxels` lie. Device memory is always borrowed and must hold one of the first four
    /// types. A renderer copies from it on the target's stream. Such a volume can only be drawn:
    /// calls that need its values on the host fail with OPR_ERR_UNSUPPORTED.
    opr_memory memory;

    /// What the source says of its channels. A renderer ignores both.
    bool is_rgb;                                ///< The first three are red, green and blue.
    float channel_colors[OPR_MAX_INSTANCES][3]; ///< To show each in; black where none is named.

    /// Bytes of host memory for what comes from `read`. Default: most of what is free. A time point
    /// that would take over a third of it is streamed.
    uint64_t memory_budget;

    /// Optional, and copied. Every member makes the same calls on such a volume, in the same order,
    /// and gets the same results. It is streamed.
    const opr_team *team;

    /// Never hold all the voxels, but only a coarser overview and the regions in use. Passes over
    /// them read them again. The header says whether this holds, for any reason.
    bool streamed;

    /// A region may cost as much as all voxels, as in a compressed stream. Only a lack of memory
    /// then makes the volume streamed, and not its budget.
    bool sequential;

    /// Which DICOM series this is, for `opr_open_params.series` to open it again; otherwise NULL.
    /// It holds no patient's name or ID. It is not copied, so it must outlive the volume.
    const char *series;

    /// Copied, with all that it points to; opr_volume_describe() gives them back. Default:
    /// millimetres if a spacing or a matrix is given, and anatomical axes if a matrix is.
    const opr_volume_facts *facts;

    /// Bytes from one of `voxels` to the next along x, y, z, channel and frame: multiples of a
    /// voxel's size, which may be negative. A stride of 0 follows on from the one before, packed.
    int64_t strides[5];

    /// What `read` has, from level 0, which has `size`, to the coarsest. Copied, and optional. A
    /// pyramid of over 512 MiB a time point is streamed whatever its budget.
    const opr_level *levels;
    int level_count;
    bool concurrent;  ///< Calls of `read` may overlap.
    bool keeps_level; ///< Only a preview may show a coarser level in the place of level 0.
} opr_volume_params;
#define opr_volume_params(...) OPR_SIZED(opr_volume_params, __VA_ARGS__)

/// A header and a source of voxels. Threads: any number may use one volume at once.
typedef struct opr_volume opr_volume;

/// Makes a volume. `read` is not called yet; on failure neither is `release`.
/// Errors: OPR_ERR_ARGUMENT, OPR_ERR_MEMORY.
OPR_API opr_status opr_volume_create(const opr_volume_params *params, opr_volume **out,
                                     opr_error *err);
OPR_API void opr_volume_destroy(opr_volume **volume);

/// Says that the voxels have changed; renderers pick them up on their next render, in the memory
/// they already have. `voxels` replaces the pointer of a borrowing volume and is copied by any
/// other, with the same strides. Pass NULL if borrowed ones changed in place, or for a reader.
/// Errors: OPR_ERR_ARGUMENT. Threads: not while another thread uses the volume.
OPR_API opr_status opr_volume_update(opr_volume *volume, const void *voxels, opr_error *err);

/// Says that only a region has changed, which renderers then load at a cost that follows its size.
/// A volume with its own copy takes the region's `voxels`, packed; for any other pass NULL.
///
/// A renderer loads all of the channel instead if the region brings values outside its range so far
/// or a new label, if it has missing values or is RGB, a magnitude or paged, or after 256 such
/// calls without a render. Errors and threads: as opr_volume_update().
OPR_API opr_status opr_volume_update_region(opr_volume *volume, const opr_region *region,
                                            const void *voxels, opr_error *err);

/// The header with every default filled in; `spacing_mm` holds the lengths of the matrix's
/// columns. It has no `facts` and no `levels`, and is not `concurrent`. Lasts as long as the
/// volume.
OPR_API const opr_volume_params *opr_volume_header(const opr_volume *volume);

/// What the volume's axes, units and values mean. Lasts as long as the volume.
OPR_API const opr_volume_facts *opr_volume_describe(const opr_volume *volume);

/// A level with its defaults filled in, or NULL beyond the coarsest. Every volume has level 0.
OPR_API const opr_level *opr_volume_level(const opr_volume *volume, int level);

/// The level that statistics, histograms and automatic functions go by. It is 0
/// except in a streamed pyramid, where opening and those calls read no other.
OPR_API int opr_volume_summary_level(const opr_volume *volume);

/// The world-aligned box around the volume, which fills indices -0.5 .. size - 0.5.
OPR_API void opr_volume_bounds(const opr_volume *volume, double low_mm[3], double high_mm[3]);

/// Copies a region out, as opr_read_fn describes. Errors: OPR_ERR_ARGUMENT, and the reader's.
OPR_API opr_status opr_volume_read(const opr_volume *volume, const opr_region *region, void *voxels,
                                   opr_error *err);

/// Reads one channel of one frame now, not when first drawn, so that a bad file fails here.
/// A volume keeps the frame it read last, for up to eight channels; a streamed one, its overview.
/// Errors: OPR_ERR_ARGUMENT, OPR_ERR_MEMORY, the reader's.
OPR_API opr_status opr_volume_load(const opr_volume *volume, int channel, int frame,
                                   opr_error *err);

/// Reads a frame ahead and keeps it beside the last one, so that the next call to need it does not
/// wait. Meant for another thread: drawing the present frame goes on meanwhile.
/// Errors: as opr_volume_load().
OPR_API opr_status opr_volume_prefetch(const opr_volume *volume, int channel, int frame,
                                       opr_error *err);

/// In data units, over the voxels that are finite and not missing. With none of those, min, max and
/// mean are 0.
typedef struct opr_statistics {
    size_t struct_size;
    uint64_t finite_count;
    double min, max, mean;
    double centroid_lps[3]; ///< Weighted by value - min; the centre where all are equal.

    uint64_t missing_count; ///< All the other voxels.
    double sentinel;        ///< The missing value that OPR_MISSING_DETECT found, or NaN.
} opr_statistics;

/// Fills `out`, whose `struct_size` the caller sets. Errors: as opr_volume_load().
OPR_API opr_status opr_volume_statistics(const opr_volume *volume, int channel, int frame,
                                         opr_statistics *out, opr_error *err);

/// Counts the finite values in `bins` equal bins from `low` to `high`. Values outside count in
/// the end bins. Errors: as opr_volume_load().
OPR_API opr_status opr_volume_histogram(const opr_volume *volume, int channel, int frame,
                                        double low, double high, uint64_t *counts, size_t bins,
                                        opr_error *err);

/// What a channel holds: what the volume's facts say, and otherwise what its values suggest, which
/// is CT, labels, a vector field or a scalar field. Errors: as opr_volume_load().
OPR_API opr_status opr_volume_find_content(const opr_volume *volume, int channel, int frame,
                                           opr_content *out, opr_error *err);

/// A data value that three quarters of the volume's faces reach, and so that of the space around
/// what it shows. It is -DBL_MAX if the faces are missing, unless the values have both signs.
/// Errors: as opr_volume_load().
OPR_API opr_status opr_volume_find_background(const opr_volume *volume, int channel, int frame,
                                              double *out, opr_error *err);

/// Gives a label's colour: the volume's own for it, or else opr_label_color(). Returns its name, or
/// NULL. Threads: any.
OPR_API const char *opr_volume_label(const opr_volume *volume, int channel, int64_t label,
                                     double rgb[3]);

typedef enum opr_sampling {
    OPR_SAMPLING_DEFAULT = 0,
    OPR_SAMPLING_LINEAR = 1,
    OPR_SAMPLING_NEAREST = 2,
    OPR_SAMPLING_CUBIC = 3, ///< A B-spline: it smooths the steps between thick slices.
} opr_sampling;

/// The data values at `count` points of the world, of three numbers each; NaN outside the volume.
/// `sampling` is linear or nearest. A streamed volume answers from its overview, except for a
/// single point. Errors: as opr_volume_load(), and OPR_ERR_UNSUPPORTED for several points of a
/// team's.
OPR_API opr_status opr_volume_sample(const opr_volume *volume, int channel, int frame,
                                     opr_sampling sampling, const double *points_lps, size_t count,
                                     double *values, opr_error *err);

/// The points `first` + x `across` + y `up` of the world, for x below `width` and y below `height`.
typedef struct opr_lattice {
    double first[3], across[3], up[3];
    int width, height;

    /// These matter only to a streamed volume. The points of a picture are pixels, so any level
    /// will do whose voxels are no larger.
    bool is_picture;

    /// Give this, and the call waits for no read. It starts those in the background, answers from
    /// the overview meanwhile, and adds to this count for each part of the lattice where it did.
    size_t *pending;
} opr_lattice;

/// opr_volume_sample() for a lattice, with x fastest, on the calling thread. It is several times as
/// fast, and faster still where `across` follows an axis of the voxels. A streamed volume reads the
/// chunks that the lattice crosses. Errors: as opr_volume_sample().
OPR_API opr_status opr_volume_sample_lattice(const opr_volume *volume, int channel, int frame,
                                             opr_sampling sampling, const opr_lattice *lattice,
                                             double *values, opr_error *err);

#ifdef __cplusplus
}
#endif

#endif
