// Names a series so that it can be found again, and only it: "UID#FILES-WITNESS".
//
// The UID alone would not do. Stacks of several orientations may share one, anonymisers blank it or
// give every patient the same, and it says nothing when files have been overwritten. So the
// identity also holds the number of files, and the checksum of one of them, the witness. Saved
// scenes hold identities, so the checksum must never change.
#include "io/formats.h"
#include "io/volume/dicom/dicom.h"

#include <inttypes.h>
#include <math.h>
#include <zlib.h>

bool opr_dicom_is_identity(const char *series)
{
    return series && opr_dicom_parse_identity(series, &(dcm_identity){0});
}

bool opr_dicom_parse_identity(const char *text, dcm_identity *out)
{
    const char *mark = strrchr(text, '#');
    if (!mark || mark - text >= DCM_UID_BYTES || !opr_is_digit(mark[1]))
        return false;
    snprintf(out->series, sizeof out->series, "%.*s", (int)(mark - text), text);
    char *end = NULL;
    out->files = strtoul(mark + 1, &end, 10);
    if (*end != '-' || strspn(end + 1, "0123456789abcdef") != 8 || end[9])
        return false;
    out->witness = (uint32_t)strtoul(end + 1, NULL, 16);
    return true;
}

void opr_dicom_print_identity(const dcm_identity *identity, char text[DCM_IDENTITY_BYTES])
{
    snprintf(text, DCM_IDENTITY_BYTES, "%s#%zu-%08" PRIx32, identity->series, identity->files,
             identity->witness);
}

// A checksum of the file's instance UID, its size in pixels, and its first image's position and
// orientation, both rounded to two decimals.
uint32_t opr_dicom_checksum(const dcm_file *file)
{
    const dcm_image *image = file->images;
    char text[400];
    int length = snprintf(text, sizeof text, "%s %zu %zu", file->instance, file->layout.columns,
                          file->layout.rows);
    uLong sum = crc32(0, (const Bytef *)text, (uInt)length);
    for (int i = 0; i < 9; i++) {
        const double number = i < 3 ? image->position[i] : image->orientation[i - 3];
        length = snprintf(text, sizeof text, " %.0f", round(100 * number) + 0.0); // never "-0"
        sum = crc32(sum, (const Bytef *)text, (uInt)length);
    }
    return (uint32_t)sum;
}

static int rising(const void *a, const void *b)
{
    return dcm_compare(*(const uint32_t *)a, *(const uint32_t *)b);
}

// Copies of a file count once, and the witness is the least checksum, so that neither the files'
// names nor their order matter.
opr_status opr_dicom_identify(const dcm_stack *stack, dcm_identity *out, opr_error *err)
{
    uint32_t *sums = calloc(stack->count, sizeof *sums);
    if (!sums)
        return opr_fail_memory(err, stack->count * sizeof *sums, "the list of images");
    for (size_t i = 0; i < stack->count; i++)
        sums[i] = opr_dicom_checksum(stack->images[i].file);
    qsort(sums, stack->count, sizeof *sums, rising);
    *out = (dcm_identity){.witness = sums[0]};
    memcpy(out->series, stack->images->file->series, sizeof out->series);
    for (size_t i = 0; i < stack->count; i++)
        out->files += !i || sums[i] != sums[i - 1];
    free(sums);
    return OPR_OK;
}
