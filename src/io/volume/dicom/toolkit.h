// DCMTK, as C. No exception gets past these functions, and nothing is printed.
#ifndef OPR_IO_VOLUME_DICOM_TOOLKIT_H
#define OPR_IO_VOLUME_DICOM_TOOLKIT_H

#include <opalray/opalray.h>

#ifdef __cplusplus
extern "C" {
#endif

// A file and the items in it belong to one thread at a time.
typedef struct opr_dcm_file opr_dcm_file;
typedef struct opr_dcm_item opr_dcm_item;

// Silences DCMTK, and tells whether it has found its dictionary.
bool opr_dcm_start(void);

// Parses all that precedes the pixel data. Returns NULL only for lack of memory. A file that is
// not `intact` holds what came before the damage.
opr_dcm_file *opr_dcm_open(const char *path, bool *intact);
void opr_dcm_close(opr_dcm_file **file);

// These go on from the tag of the pixel data, inflating if need be.
uint64_t opr_dcm_tell(const opr_dcm_file *file);
bool opr_dcm_skip(opr_dcm_file *file, uint64_t size);
bool opr_dcm_read(opr_dcm_file *file, void *bytes, size_t size);

// Tags are 0xGGGGEEEE. What is absent is NULL, and every function accepts a NULL item.
opr_dcm_item *opr_dcm_meta(opr_dcm_file *file);
opr_dcm_item *opr_dcm_data(opr_dcm_file *file);
opr_dcm_item *opr_dcm_first(opr_dcm_item *item, uint32_t sequence);
opr_dcm_item *opr_dcm_next(opr_dcm_item *item);
bool opr_dcm_has(opr_dcm_item *item, uint32_t tag);

// All values, between backslashes. If they are absent or too long, `text` is left empty.
bool opr_dcm_text(opr_dcm_item *item, uint32_t tag, char *text, size_t size);

// The same for values of 16 bits, which last as long as the file.
const uint16_t *opr_dcm_words(opr_dcm_item *item, uint32_t tag, size_t *count);

// And for a value that is plain bytes.
const char *opr_dcm_bytes(opr_dcm_item *item, uint32_t tag, size_t *size);

// What a JPEG or JPEG-LS stream says of itself.
typedef struct opr_dcm_stream {
    uint8_t *bytes;
    uint32_t size;
    uint16_t columns, rows, samples, precision;
    bool is_ls;
} opr_dcm_stream;

// For JPEG. Gives interleaved samples of one byte, or of two above 8 bits. Colours are not
// converted.
bool opr_dcm_decode(const opr_dcm_stream *stream, void *pixels, uint32_t size);

#ifdef __cplusplus
}
#endif

#endif
