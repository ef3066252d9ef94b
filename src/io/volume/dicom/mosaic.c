// Pictures that hold all slices of a volume side by side.
//
// A Siemens mosaic is described as one large slice with the same centre as its first tile. How many
// tiles there are, and which way they run, is in a private block called the CSA header.
#include "base/vector.h"
#include "io/volume/dicom/tags.h"

enum { TILE_COUNT = 0x0019100A };

opr_status dcm_split_picture(dcm_file *file, size_t count, size_t across, size_t down,
                             opr_error *err)
{
    dcm_layout *layout = &file->layout;
    if (layout->columns % across || layout->rows % down)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "its picture does not divide into its %zu slices" OPR_AGAIN, count);
    dcm_image *images = reallocarray(file->images, count, sizeof *images);
    if (!images)
        return opr_fail_memory(err, count * sizeof *images, "the list of images");
    file->images = images;
    file->count = count;
    layout->width = layout->columns / across;
    layout->height = layout->rows / down;
    for (size_t i = 0; i < count; i++) {
        images[i] = images[0];
        images[i].first_pixel =
            i / across * layout->height * layout->columns + i % across * layout->width;
    }
    return OPR_OK;
}

// Private tags lie in whichever block of their group names their maker.
static opr_text find_csa_header(opr_dcm_item *data)
{
    for (uint32_t block = 0x10; block < 0x20; block++) {
        char creator[DCM_UID_BYTES];
        size_t size = 0;
        opr_dcm_text(data, 0x00290000 | block, creator, sizeof creator);
        const char *bytes = strcmp(creator, "SIEMENS CSA HEADER")
                                ? NULL
                                : opr_dcm_bytes(data, 0x00290010 | block << 8, &size);
        if (bytes)
            return (opr_text){bytes, bytes + size, bytes};
    }
    return opr_text_string("");
}

// An entry is its name in 64 bytes, five words, and its items. An item is four words, of which the
// second is its length, and then its text, padded to whole words.
static bool csa_numbers(opr_text header, const char *name, double *out, int count)
{
    enum { ENTRY_BYTES = 84, ITEM_COUNT = 76, ITEM_BYTES = 16 };
    const char *at = memmem(header.at, opr_text_size(header), name, strlen(name) + 1);
    if (!at || header.end - at < ENTRY_BYTES ||
        opr_unpack(at + ITEM_COUNT, 4, false) < (uint64_t)count)
        return false;
    size_t used = (size_t)(at - header.at) + ENTRY_BYTES;
    for (int i = 0; i < count; i++) {
        if (used + ITEM_BYTES > opr_text_size(header))
            return false;
        const size_t length = opr_unpack(header.at + used + 4, 4, false);
        const char *text = header.at + used + ITEM_BYTES;
        if (length > (size_t)(header.end - text) ||
            !opr_parse_double(opr_text_trim(opr_text_of(text, strnlen(text, length))), &out[i]))
            return false;
        used += ITEM_BYTES + (length + 3) / 4 * 4;
    }
    return true;
}

// Returns whether the header states it. Unless told otherwise, the scanner numbers its slices
// towards the left, the back or the head.
static bool find_direction(opr_text header, const dcm_image *image, double direction[3])
{
    double stated[3];
    cross(image->orientation, image->orientation + 3, direction);
    const bool is_stated =
        csa_numbers(header, "SliceNormalVector", stated, 3) && fabs(dot(stated, direction)) > 0.5;
    int most = 0;
    for (int axis = 1; axis < 3; axis++)
        most = fabs(direction[axis]) > fabs(direction[most]) ? axis : most;
    const double sign = copysign(1, is_stated ? dot(stated, direction) : direction[most]);
    for (int axis = 0; axis < 3; axis++)
        direction[axis] *= sign;
    return is_stated;
}

opr_status dcm_split_mosaic(opr_dcm_item *data, dcm_file *file, opr_error *err)
{
    char type[256];
    opr_dcm_text(data, IMAGE_TYPE, type, sizeof type);
    if (!strstr(type, "\\MOSAIC"))
        return OPR_OK;
    const opr_text header = find_csa_header(data);
    double count = 0, direction[3];
    if (!csa_numbers(header, "NumberOfImagesInMosaic", &count, 1) || !(count >= 1)) {
        size_t size = 0; // without a dictionary for it, this number is two plain bytes
        const char *bytes = opr_dcm_bytes(data, TILE_COUNT, &size);
        count =
            size == 2 ? (double)opr_unpack(bytes, 2, false) : dcm_get_count(data, TILE_COUNT, 0);
    }
    if (!(count >= 1 && count <= UINT16_MAX))
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "is a Siemens mosaic that does not say how many slices it has; export it "
                        "with its private tags");
    const size_t across = (size_t)ceil(sqrt(count));
    OPR_TRY(dcm_split_picture(file, (size_t)count, across, across, err));
    file->is_side_assumed = !find_direction(header, file->images, direction);
    const dcm_layout *layout = &file->layout;
    const double margins[] = {(double)(layout->columns - layout->width) / 2,
                              (double)(layout->rows - layout->height) / 2};
    for (size_t i = 0; i < file->count; i++) {
        dcm_image *tile = &file->images[i];
        for (int axis = 0; axis < 2; axis++)
            advance(tile->position, tile->orientation + 3 * axis,
                    margins[axis] * tile->spacing[axis], tile->position);
        advance(tile->position, direction,
                (double)i * (tile->spacing[2] != 0 ? fabs(tile->spacing[2]) : 1), tile->position);
    }
    return OPR_OK;
}
