// The pages of one or more TIFF files that make a volume.
#ifndef OPR_IO_VOLUME_TIFF_STACK_H
#define OPR_IO_VOLUME_TIFF_STACK_H

#include "io/volume/header.h"
#include "io/volume/tiff/file.h"
#include "io/volume/tiff/xml.h"

// The greatest compression ratio of any libtiff codec: Zstandard's, on a constant image.
enum { OPR_TIFF_MAX_RATIO = 1 << 15 };

typedef struct opr_tiff_page {
    size_t file;     // in `files`
    uint64_t offset; // of its directory
    uint32_t width, height;
    uint16_t samples, bits, sample_format, compression, photometric;
    bool thumbnail;
} opr_tiff_page;

typedef struct opr_tiff_stack {
    opr_paths files;
    bool from_folder;
    uint64_t stored_bytes; // of all files
    opr_tiff_page *pages;  // file after file
    size_t page_count, page_capacity;
    opr_tiff_layout layout;
    opr_ome_image ome; // what the OME-XML says of the image; all zero without one
    double *times;     // of its frames, in seconds, or NULL
    opr_progress progress;
} opr_tiff_stack;

// NULL for a slice that is missing from its folder.
static inline const opr_tiff_page *opr_tiff_page_of(const opr_tiff_stack *stack, size_t plane)
{
    const size_t page = stack->layout.pages ? stack->layout.pages[plane] : plane;
    return page == OPR_TIFF_NO_PAGE ? NULL : &stack->pages[page];
}

// One that all the others must be like.
static inline const opr_tiff_page *opr_tiff_first_page(const opr_tiff_stack *stack)
{
    const opr_tiff_page *first = opr_tiff_page_of(stack, 0);
    return first ? first : stack->pages;
}

// Puts a file's name in front of a message, unless it is the one that the user named.
static inline opr_status opr_tiff_blame(const opr_tiff_stack *stack, size_t file, opr_status status,
                                        opr_error *err)
{
    if (!file && !stack->from_folder)
        return status;
    return opr_blame(opr_base_name(stack->files.items[file]), status, err);
}

// Describes the file's current page.
opr_status opr_tiff_describe(opr_tiff_file *file, opr_tiff_page *page, opr_error *err);

// Fails for a page that cannot be decoded or is unlike the first.
opr_status opr_tiff_check_page(const opr_tiff_page *page, const opr_tiff_page *first,
                               opr_error *err);

// The type that a page's samples are read as, or 0 if none will do. Half floats come as OPR_U16.
opr_type opr_tiff_type(const opr_tiff_page *page);

// Appends the pages of a file. If `keep` is not NULL the file stays open there, at its first page,
// for the caller to close whether or not this succeeds.
opr_status opr_tiff_add_file(opr_tiff_stack *stack, const char *path, opr_tiff_file *keep,
                             opr_error *err);

// Lays out an image of the OME-XML in the stack's only file, adding the files that it names.
opr_status opr_tiff_lay_out_ome(const opr_input *input, const char *series, opr_text xml,
                                opr_tiff_stack *stack, opr_error *err);

// These lay out the stack's only file, at whose first page `tiff` is, from its description. JSON
// that does not describe the pages changes nothing.
opr_status opr_tiff_lay_out_imagej(opr_tiff_stack *stack, TIFF *tiff, opr_text description,
                                   opr_error *err);
opr_status opr_tiff_lay_out_shaped(const opr_input *input, opr_tiff_stack *stack, TIFF *tiff,
                                   opr_text description, opr_error *err);

// These tell a header that has its shape and its reader what the first file says besides. The first
// is for the tags of any TIFF, and comes last.
void opr_tiff_take_tags(TIFF *tiff, bool is_plain, opr_volume_params *header);
void opr_tiff_take_ome(const opr_input *input, const opr_tiff_stack *stack,
                       opr_volume_params *header);
opr_status opr_tiff_take_imagej(const opr_input *input, TIFF *tiff, opr_text description,
                                opr_volume_params *header, opr_error *err);

// The value on the line "key=value" of ImageJ's description; empty where there is none.
opr_text opr_imagej_value(opr_text description, const char *key);

// The values of a tag that libtiff may not know, or NULL.
const void *opr_tiff_array(TIFF *tiff, uint32_t tag, TIFFDataType type, size_t *count);

// Whether more planes could be stored after the stack's only page, without directories of their
// own.
static inline bool opr_tiff_may_continue(const opr_tiff_stack *stack, TIFF *tiff)
{
    return stack->page_count == 1 && stack->pages->compression == COMPRESSION_NONE &&
           stack->pages->bits % 8 == 0 && !TIFFIsTiled(tiff);
}

// The opr_read_fn of a stack.
opr_status opr_tiff_read(void *user, const opr_region *region, void *voxels, opr_error *err);

#endif
