// The decoded bytes of a file from some offset on, readable at any position.
#ifndef OPR_IO_COMMON_STREAM_H
#define OPR_IO_COMMON_STREAM_H

#include "io/common/input.h"

typedef enum opr_encoding {
    OPR_ENCODING_RAW,
    OPR_ENCODING_DEFLATE, // in gzip or zlib framing
    OPR_ENCODING_BZIP2,
    OPR_ENCODING_ZIP, // the member of an archive whose index is the start's `offset`
    OPR_ENCODING_HEX,
    OPR_ENCODING_TEXT, // decimal numbers, decoded to voxels in the host's byte order
} opr_encoding;

// Deflate's greatest compression ratio: a match of 258 bytes takes at least two bits.
enum { OPR_DEFLATE_MAX_RATIO = 1032 };

// Where the encoded bytes begin: at `offset`, then past `lines` lines, then past `bytes` bytes.
typedef struct opr_stream_start {
    uint64_t offset, lines, bytes;
} opr_stream_start;

typedef struct opr_stream opr_stream;

static inline bool opr_is_gzip(const char *head)
{
    return !memcmp(head, "\x1F\x8B\x08", 3);
}

// `type` matters to OPR_ENCODING_TEXT only.
opr_status opr_stream_open(const char *path, opr_stream_start start, opr_encoding encoding,
                           opr_type type, opr_stream **out, opr_error *err);
void opr_stream_close(opr_stream **stream);

// Turns on progress reports. The position in this file is reported as part `part` of `parts` equal
// parts.
void opr_stream_watch(opr_stream *stream, opr_progress progress, size_t part, size_t parts);

// The size before decoding.
uint64_t opr_stream_stored_size(const opr_stream *stream);

// Reads `size` bytes, or as many as there are. Going backwards decodes from the start again.
opr_status opr_stream_read(opr_stream *stream, uint64_t position, void *bytes, size_t size,
                           size_t *count, opr_error *err);

// Finds the decoded size by decoding to the end, which also verifies any checksum.
opr_status opr_stream_measure(opr_stream *stream, uint64_t *size, opr_error *err);

#endif
