// What VTK's two formats have in common: a data set of named arrays, and where in a file each lies.
#ifndef OPR_IO_VOLUME_VTK_IMAGE_H
#define OPR_IO_VOLUME_VTK_IMAGE_H

#include "io/volume/header.h"

enum { OPR_VTK_NAME_BYTES = 256 };

typedef enum opr_vtk_storage {
    OPR_VTK_TEXT,
    OPR_VTK_TEXT_COLORS, // text from 0 to 1, read as uint8
    OPR_VTK_RAW,
    OPR_VTK_BASE64,
} opr_vtk_storage;

typedef enum opr_vtk_codec { OPR_VTK_PLAIN, OPR_VTK_ZLIB, OPR_VTK_LZ4, OPR_VTK_LZMA } opr_vtk_codec;

// How a file writes all its binary arrays.
typedef struct opr_vtk_framing {
    opr_vtk_codec codec;
    size_t count_bytes; // of the counts before an array; 0 if there are none
    bool big_endian;
} opr_vtk_framing;

typedef enum opr_vtk_role {
    OPR_VTK_VALUES, // on the points or the cells
    OPR_VTK_X,      // the coordinates of a rectilinear grid
    OPR_VTK_Y,
    OPR_VTK_Z,
    OPR_VTK_POINTS,
    OPR_VTK_POLYGONS, // their corners. Without offsets, each face's follow their number
    OPR_VTK_POLYGON_OFFSETS,
    OPR_VTK_STRIPS,
    OPR_VTK_STRIP_OFFSETS,
    OPR_VTK_SPACE, // 3D Slicer's "LPS" or "RAS"
    OPR_VTK_UNUSED,
} opr_vtk_role;

// One piece of an array at one time.
typedef struct opr_vtk_array {
    opr_vtk_role role;
    int64_t piece;  // counted through the file
    int64_t tuples; // in a surface; -1 if only the offsets tell
    size_t file;    // in the image's `files`, if it has any
    opr_vtk_framing framing;
    char name[OPR_VTK_NAME_BYTES];
    char type_name[32];
    opr_type type; // 0 for bits, strings and the like
    int64_t components;
    int64_t extent[6]; // first and last point along each axis
    int64_t step;      // in time
    bool cells, active;
    opr_vtk_storage storage;
    bool appended;
    bool wrapped; // base64 with white space in it
    uint64_t start, end;
} opr_vtk_array;

typedef enum opr_vtk_kind { OPR_VTK_IMAGE, OPR_VTK_RECTILINEAR, OPR_VTK_SURFACE } opr_vtk_kind;

typedef struct opr_vtk_image {
    opr_vtk_kind kind;
    bool has_lines;
    opr_paths files; // of the pieces of a parallel file
    double origin[3];
    double spacing[3];   // 0 where the file gives none
    double direction[9]; // row by row
    opr_vtk_array *arrays;
    size_t count, capacity;
} opr_vtk_image;

#define OPR_VTK_IMAGE_DEFAULTS                                                                     \
    {                                                                                              \
        .direction = { [0] = 1, [4] = 1, [8] = 1 }                                                 \
    }

// These add a file's arrays to the image; the first takes either format. Free the image even after
// a failure.
opr_status opr_vtk_parse(const opr_input *input, opr_vtk_image *image, opr_error *err);
opr_status opr_vtk_parse_xml(const opr_input *input, opr_vtk_image *image, opr_error *err);
opr_status opr_vtk_parse_legacy(const opr_input *input, opr_vtk_image *image, opr_error *err);
void opr_vtk_image_free(opr_vtk_image *image);

static inline const char *opr_vtk_path(const opr_vtk_image *image, const opr_vtk_array *array,
                                       const opr_input *input)
{
    return image->files.count ? image->files.items[array->file] : input->path;
}

// Reads `count` values, which must be all of the array's. The caller frees them even on failure.
opr_status opr_vtk_load(const char *path, const opr_vtk_array *array, uint64_t count, double **out,
                        opr_error *err);

// Checks the array's extent and appends it, unless it is empty.
opr_status opr_vtk_add(opr_vtk_image *image, const opr_vtk_array *array, opr_error *err);

// The number of points or cells along an axis.
static inline int64_t opr_vtk_length(const opr_vtk_array *array, int axis)
{
    const int64_t span = array->extent[2 * axis + 1] - array->extent[2 * axis];
    return array->cells && span ? span : span + 1;
}

// Gives the header a reader for the image's arrays: all the pieces of one frame after another.
// `corner` is where the volume's first voxel lies in their extents.
opr_status opr_vtk_attach(const opr_vtk_image *image, const int64_t corner[3],
                          const opr_input *input, const opr_progress *progress,
                          opr_volume_params *header, opr_error *err);

#endif
