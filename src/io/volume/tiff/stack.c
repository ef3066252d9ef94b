// Listing and checking the pages of TIFF files.
#include "io/volume/tiff/stack.h"

opr_status opr_tiff_describe(opr_tiff_file *file, opr_tiff_page *page, opr_error *err)
{
    TIFF *tiff = file->tiff;
    opr_tiff_page found = {.offset = TIFFCurrentDirOffset(tiff)};
    uint32_t kind = 0, depth = 1;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &found.width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &found.height);
    TIFFGetField(tiff, TIFFTAG_IMAGEDEPTH, &depth);
    TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &kind);
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &found.photometric);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &found.samples);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &found.bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &found.sample_format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_COMPRESSION, &found.compression);
    found.thumbnail = kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK);
    if (depth > 1)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "has pages with depth, which are not supported; save one page a slice");

    const uint64_t size = file->file.size;
    const uint32_t count = TIFFIsTiled(tiff) ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    bool present = found.samples > 0;
    for (uint32_t i = 0; i < count && present && !file->cut; i++) {
        const uint64_t offset = TIFFGetStrileOffset(tiff, i);
        const uint64_t bytes = TIFFGetStrileByteCount(tiff, i);
        present = offset && bytes;
        file->cut |= offset > size || bytes > size - offset;
    }
    *page = found;
    return opr_tiff_file_check(file, present, err);
}

opr_type opr_tiff_type(const opr_tiff_page *page)
{
    static const opr_type types[][9] = {
        [SAMPLEFORMAT_UINT] = {[1] = OPR_U8, [2] = OPR_U16, [4] = OPR_U32, [8] = OPR_U64},
        [SAMPLEFORMAT_INT] = {[1] = OPR_I8, [2] = OPR_I16, [4] = OPR_I32, [8] = OPR_I64},
        [SAMPLEFORMAT_IEEEFP] = {[2] = OPR_U16, [4] = OPR_F32, [8] = OPR_F64},
    };
    if (page->sample_format == SAMPLEFORMAT_UINT && page->bits && page->bits < 16)
        return page->bits > 8 ? OPR_U16 : OPR_U8;
    const bool listed =
        page->sample_format < OPR_COUNT(types) && page->bits % 8 == 0 && page->bits <= 64;
    return listed ? types[page->sample_format][page->bits / 8] : 0;
}

opr_status opr_tiff_check_page(const opr_tiff_page *page, const opr_tiff_page *first,
                               opr_error *err)
{
    if (!opr_tiff_type(page))
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "has %d-bit samples of format %d, which are not supported; save it as 8- "
                        "or 16-bit integers or 32-bit floats",
                        page->bits, page->sample_format);
    if (!TIFFIsCODECConfigured(page->compression) ||
        (page->photometric == PHOTOMETRIC_YCBCR && page->compression != COMPRESSION_JPEG))
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "uses compression %d with colour model %d, which is not supported; save it "
                        "as grey or RGB with LZW or Deflate",
                        page->compression, page->photometric);
    if (page->width != first->width || page->height != first->height ||
        page->samples != first->samples || page->bits != first->bits ||
        page->sample_format != first->sample_format)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "has pages of %ux%ux%d %s and of %ux%ux%d %s; keep pages of one kind only",
                        first->width, first->height, first->samples,
                        opr_type_name(opr_tiff_type(first)), page->width, page->height,
                        page->samples, opr_type_name(opr_tiff_type(page)));
    return OPR_OK;
}

static opr_status add_page(opr_tiff_stack *stack, opr_tiff_file *file, opr_error *err)
{
    opr_tiff_page found;
    OPR_TRY(opr_tiff_describe(file, &found, err));
    found.file = stack->files.count - 1;
    OPR_TRY(opr_reserve(&stack->pages, &stack->page_capacity, stack->page_count + 1, sizeof found,
                        err));
    stack->pages[stack->page_count++] = found;
    return OPR_OK;
}

static opr_status list_pages(opr_tiff_stack *stack, const char *path, opr_tiff_file *file,
                             opr_error *err)
{
    OPR_TRY(opr_tiff_file_open(path, file, err));
    const uint64_t first = TIFFCurrentDirOffset(file->tiff);
    stack->stored_bytes += file->file.size;
    OPR_TRY(add_page(stack, file, err));
    if (TIFFLastDirectory(file->tiff))
        return OPR_OK;
    while (!TIFFLastDirectory(file->tiff)) {
        OPR_TRY(opr_tiff_file_check(file, TIFFReadDirectory(file->tiff), err));
        OPR_TRY(add_page(stack, file, err));
    }
    return opr_tiff_file_check(file, TIFFSetSubDirectory(file->tiff, first), err);
}

opr_status opr_tiff_add_file(opr_tiff_stack *stack, const char *path, opr_tiff_file *keep,
                             opr_error *err)
{
    opr_tiff_file own, *file = keep ? keep : &own;
    *file = (opr_tiff_file){.file.descriptor = -1};
    OPR_TRY(opr_paths_add(&stack->files, "", opr_text_string(path), err));
    const opr_status status = list_pages(stack, path, file, err);
    if (!keep)
        opr_tiff_file_close(file);
    return opr_tiff_blame(stack, stack->files.count - 1, status, err);
}
