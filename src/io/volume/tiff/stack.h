// The pages of one or more TIFF files that make a volume.
#ifndef OPR_IO_VOLUME_TIFF_STACK_H
#define OPR_IO_VOLUME_TIFF_STACK_H

#include "io/volume/tiff/file.h"
#include "io/volume/tiff/layout.h"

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
    opr_progress progress;
} opr_tiff_stack;

static inline const opr_tiff_page *opr_tiff_page_of(const opr_tiff_stack *stack, size_t plane)
{
    return &stack->pages[stack->layout.pages ? stack->layout.pages[plane] : plane];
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

// The voxel type of a page's samples, or 0 if they are of no supported type.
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
opr_status opr_tiff_lay_out_imagej(const opr_input *input, opr_tiff_stack *stack, TIFF *tiff,
                                   opr_text description, opr_error *err);
opr_status opr_tiff_lay_out_shaped(const opr_input *input, opr_tiff_stack *stack, TIFF *tiff,
                                   opr_text description, opr_error *err);

// Whether more planes could be stored after the stack's only page, without directories of their
// own.
static inline bool opr_tiff_may_continue(const opr_tiff_stack *stack, TIFF *tiff)
{
    return stack->page_count == 1 && stack->pages->compression == COMPRESSION_NONE &&
           !TIFFIsTiled(tiff);
}

// The opr_read_fn of a stack.
opr_status opr_tiff_read(void *user, const opr_region *region, void *voxels, opr_error *err);

#endif
