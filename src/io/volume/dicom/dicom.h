// What the parts of the DICOM reader share.
//
// Opening finds files, describes each, chooses a series and arranges it as a stack. It notes where
// every image lies, so that reading does not parse the headers again.
#ifndef OPR_IO_VOLUME_DICOM_DICOM_H
#define OPR_IO_VOLUME_DICOM_DICOM_H

#include "io/volume/dicom/toolkit.h"
#include "io/volume/header.h"

enum { DCM_UID_BYTES = 80, DCM_IDENTITY_BYTES = DCM_UID_BYTES + 32 };

typedef enum dcm_codec {
    DCM_NATIVE,
    DCM_DEFLATED,
    DCM_RLE,
    DCM_JPEG, // and JPEG-LS
    DCM_JPEG_2000,
} dcm_codec;

// How a file stores each of its images.
typedef struct dcm_layout {
    dcm_codec codec;
    opr_type type;
    size_t columns, rows, samples;
    size_t width, height; // of a slice: less than that if a picture holds several
    unsigned bits_stored, low_bit;
    size_t swap; // the size of the words to put in the host's byte order, or 0
    bool planar, ybr, half_chroma;
    bool is_bits;      // one a pixel, read as OPR_U8
    size_t frame_bits; // from one frame of those to the next
} dcm_layout;

enum { DCM_INDICES = 7 };

// What tells apart the images at one position, most significant first.
typedef enum dcm_key {
    DCM_KEY_COMPONENT, // magnitude, phase, real or imaginary
    DCM_KEY_SEGMENT,
    DCM_KEY_INDEX, // the dimension indices that tell no place, or nuclear medicine's vectors
    DCM_KEY_TEMPORAL = DCM_KEY_INDEX + DCM_INDICES,
    DCM_KEY_ECHO,
    DCM_KEY_ECHO_TIME,
    DCM_KEY_INVERSION,
    DCM_KEY_TRIGGER,
    DCM_KEY_REFERENCE_TIME,
    DCM_KEY_B_VALUE,
    DCM_KEY_GRADIENT,
    DCM_KEY_DIRECTION, // three numbers
    DCM_KEY_ACQUISITION = DCM_KEY_DIRECTION + 3,
    DCM_KEY_CLOCK,
    DCM_KEY_INSTANCE,
    DCM_KEYS,
} dcm_key;

// A file's only image, one of its frames, or a tile of one.
typedef struct dcm_image {
    const struct dcm_file *file; // in a stack, NULL for a slice that is missing from its frame
    size_t frame, first_pixel;
    uint64_t offset, size; // compressed data include the headers of their fragments
    bool placed;
    double position[3], orientation[6];
    double spacing[3]; // 0 if unknown
    double thickness;  // likewise
    double slice;      // its number in a file that gives only the first position
    double slope, intercept;
    bool is_mapped; // those two are of a real world value mapping
    double keys[DCM_KEYS];
    double depth; // along the stack's normal
} dcm_image;

// From stored values to data values, or to red, green and blue.
typedef struct dcm_table {
    uint16_t *entries; // NULL for none
    size_t count, planes;
    double first; // the stored value of the first entry
} dcm_table;

typedef struct dcm_file {
    char *path;
    char series[DCM_UID_BYTES], instance[DCM_UID_BYTES], sop_class[DCM_UID_BYTES];
    char title[DCM_UID_BYTES];
    double series_number;
    bool named; // by the user
    bool is_for_format_1;
    bool is_cine, is_labels, has_padding;
    double
        segment_top; // the value that means wholly inside, if each frame is of one segment; else 0
    bool is_side_assumed; // a mosaic does not say which way its slices run
    double padding[2];    // the stored values that are missing
    dcm_table table;
    char *inflated;   // the pixels of a deflated file, if they are kept
    opr_error *fault; // why it cannot be read
    dcm_layout layout;
    dcm_image *images;
    size_t count;
} dcm_file;

typedef struct dcm_files {
    dcm_file *items;
    size_t count;
} dcm_files;

// A slice of the volume lies `weight` of the way from one position of images to the next.
typedef struct dcm_slice {
    size_t below; // DCM_NO_POSITION in a gap
    double weight;
} dcm_slice;

#define DCM_NO_POSITION SIZE_MAX

typedef struct dcm_stack {
    dcm_image *images; // once arranged, all time points of one position, then of the next
    size_t count, times;
    dcm_slice *slices;
    size_t slice_count;
    char identity[DCM_IDENTITY_BYTES];

    // Of a segmentation, `images` has one frame at each position, and these are all, by depth.
    dcm_image *segments;
    size_t segment_count;
} dcm_stack;

// Which series a volume was made of; see identity.c.
typedef struct dcm_identity {
    char series[DCM_UID_BYTES];
    size_t files;
    uint32_t witness;
} dcm_identity;

static inline const dcm_image *dcm_first_image(const dcm_stack *stack)
{
    const dcm_image *image = stack->images;
    while (!image->file)
        image++;
    return image;
}

static inline size_t dcm_sample_count(const dcm_layout *layout)
{
    return layout->columns * layout->rows * layout->samples;
}

static inline size_t dcm_image_bytes(const dcm_layout *layout)
{
    return dcm_sample_count(layout) * opr_type_size(layout->type);
}

static inline int dcm_compare(double a, double b)
{
    return (a > b) - (a < b);
}

// For qsort().
static inline int dcm_rising(const void *a, const void *b)
{
    return dcm_compare(*(const double *)a, *(const double *)b);
}

static inline opr_status dcm_fail_damaged(const char *codec, opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_FORMAT,
                    "has %s data that are damaged or do not match the header" OPR_AGAIN, codec);
}

// Lists the regular files in the folder that holds `path`, to `depth` levels of subfolders.
enum { DCM_MAX_DEPTH = 8 };
opr_status opr_dicom_list(const opr_input *input, const char *path, int depth, opr_paths *paths,
                          opr_error *err);

typedef enum dcm_look { DCM_FOREIGN, DCM_LIKELY, DCM_MARKED } dcm_look;
dcm_look opr_dicom_look(const char *path);

// Fills in a file that has its path. One that is not an image gets a count of 0.
opr_status opr_dicom_describe(dcm_file *file, opr_error *err);

// Makes the file's images, with their offsets, from the element that `source` has stopped at.
opr_status opr_dicom_locate(opr_dcm_file *source, size_t frames, dcm_file *file, opr_error *err);

// Describes the files that the input leads to, and copies the images of one series to `stack`.
opr_status opr_dicom_choose(const opr_input *input, const opr_open_params *params, dcm_files *files,
                            dcm_stack *stack, opr_error *err);
void opr_dicom_free_files(dcm_files *files);

opr_status opr_dicom_identify(const dcm_stack *stack, dcm_identity *out, opr_error *err);
bool opr_dicom_parse_identity(const char *text, dcm_identity *out);
void opr_dicom_print_identity(const dcm_identity *identity, char text[DCM_IDENTITY_BYTES]);
// For a file that has images.
uint32_t opr_dicom_checksum(const dcm_file *file);

// Orders the images by position along `normal`, and those at each position as frames. Depths that
// differ by less than `tolerance` are one position.
opr_status opr_dicom_order(const opr_input *input, dcm_stack *stack, const double *normal,
                           double tolerance, opr_error *err);

// Whether the positions of an ordered stack are evenly spaced.
bool opr_dicom_is_even(const dcm_stack *stack);

// Gives the header a reader for the segments of an arranged stack, which must outlive it. The
// header's own reader is released with it.
opr_status opr_dicom_attach_segments(const opr_input *input, const dcm_stack *stack, bool as_labels,
                                     opr_volume_params *header, opr_error *err);

// For a header that has its shape.
opr_status opr_dicom_take_facts(const dcm_stack *stack, opr_volume_params *header, opr_error *err);
// Tells the input's `offers`, which it must have, of the series that a file belongs to.
void opr_dicom_offer(const opr_input *input, const dcm_file *file, size_t images, bool is_chosen);

// Orders the images, plans the slices and fills in the matrix.
opr_status opr_dicom_arrange(const opr_input *input, dcm_stack *stack, double matrix[16],
                             opr_error *err);

// A thread's place in a deflated file, which can only be read forwards. Close `source` after use.
typedef struct dcm_cursor {
    const dcm_file *file;
    opr_dcm_file *source;
} dcm_cursor;

// Gives interleaved samples in the layout's type. Without `pixels` it only checks that compressed
// data claim the size that the header does.
opr_status opr_dicom_decode(const dcm_image *image, dcm_cursor *cursor, void *pixels,
                            opr_error *err);

// Inflates all pixels of a deflated file and keeps them, if they leave enough memory free.
opr_status opr_dicom_keep_inflated(dcm_file *file, opr_error *err);

// Decoders for compressed frames. They work like opr_dicom_decode(), but neither mask unused bits
// nor convert colour. They may overwrite `bytes`.
typedef opr_status dcm_codec_fn(const dcm_layout *layout, uint8_t *bytes, size_t size, void *pixels,
                                opr_error *err);
dcm_codec_fn opr_dicom_rle, opr_dicom_jpeg, opr_dicom_jpeg_2000;

#endif
