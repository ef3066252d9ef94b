#include "io/common/stream.h"

#include "io/common/archive.h"

#include <bzlib.h>
#include <errno.h>
#include <inttypes.h>
#include <isa-l/igzip_lib.h>
#include <math.h>

enum { BUFFER_BYTES = 1 << 16, MAX_STEP_BYTES = 1 << 30 };

struct opr_stream {
    opr_file file;
    uint64_t start;
    opr_encoding encoding;
    opr_type type;
    opr_progress progress;
    size_t part, parts;

    uint64_t position;            // in decoded bytes
    uint64_t file_offset;         // of the first byte not yet in `buffer`
    char *next, *end;             // what is left of `buffer`
    bool in_member;               // compressed files may be several members, one after another
    struct inflate_state deflate; // ISA-L, because zlib is the slower decoder
    bz_stream bzip2;
    opr_archive *archive;
    uint64_t member;
    char buffer[BUFFER_BYTES];
    char discard[BUFFER_BYTES];
};

// Afterwards the buffer is empty only at the end of the file.
static opr_status refill(opr_stream *stream, opr_error *err)
{
    if (stream->next < stream->end || stream->file_offset >= stream->file.size)
        return OPR_OK;
    enum { GRAIN = 1 << 16 };
    const uint64_t done =
        (uint64_t)((double)stream->file_offset / (double)stream->file.size * GRAIN);
    OPR_TRY(
        opr_advance(&stream->progress, stream->part * GRAIN + done, stream->parts * GRAIN, err));
    const size_t size = opr_min(stream->file.size - stream->file_offset, BUFFER_BYTES);
    OPR_TRY(opr_file_read(&stream->file, stream->file_offset, stream->buffer, size, err));
    stream->file_offset += size;
    stream->next = stream->buffer;
    stream->end = stream->buffer + size;
    return OPR_OK;
}

static opr_status next_byte(opr_stream *stream, int *byte, opr_error *err)
{
    OPR_TRY(refill(stream, err));
    *byte = stream->next < stream->end ? (unsigned char)*stream->next++ : EOF;
    return OPR_OK;
}

// ---- Compressed data ----

// ISA-L misreads a gzip header that is split between two input buffers, which is likely among
// bgzip's many members. So the buffer is refilled first if little of it is left.
static opr_status begin_deflate(opr_stream *stream, opr_error *err)
{
    enum { HEADER_BYTES = 4096 };
    if (stream->end - stream->next < HEADER_BYTES && stream->file_offset < stream->file.size) {
        stream->file_offset -= (uint64_t)(stream->end - stream->next);
        stream->next = stream->end;
        OPR_TRY(refill(stream, err));
    }
    isal_inflate_init(&stream->deflate);
    const bool gzip = stream->next < stream->end && *stream->next == '\x1F';
    stream->deflate.crc_flag = gzip ? ISAL_GZIP : ISAL_ZLIB;
    return OPR_OK;
}

static opr_status begin_member(opr_stream *stream, opr_error *err)
{
    if (stream->encoding == OPR_ENCODING_DEFLATE)
        OPR_TRY(begin_deflate(stream, err));
    else if (BZ2_bzDecompressInit(&stream->bzip2, 0, 0) != BZ_OK)
        return opr_fail_memory(err, BUFFER_BYTES, "decompression");
    stream->in_member = true;
    return OPR_OK;
}

static void end_member(opr_stream *stream)
{
    if (stream->in_member && stream->encoding == OPR_ENCODING_BZIP2)
        BZ2_bzDecompressEnd(&stream->bzip2);
    stream->in_member = false;
}

static opr_status step_deflate(opr_stream *stream, char *out, size_t room, size_t *made,
                               opr_error *err)
{
    struct inflate_state *z = &stream->deflate;
    z->next_in = (uint8_t *)stream->next;
    z->avail_in = (uint32_t)(stream->end - stream->next);
    z->next_out = (uint8_t *)out;
    z->avail_out = (uint32_t)room;
    const int result = isal_inflate(z);
    stream->next = (char *)z->next_in;
    *made = room - z->avail_out;
    if (result != ISAL_DECOMP_OK)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "the compressed data are corrupt (%s)" OPR_AGAIN,
                        result == ISAL_INCORRECT_CHECKSUM ? "a checksum is wrong" : "deflate");
    if (z->block_state == ISAL_BLOCK_FINISH)
        end_member(stream);
    return OPR_OK;
}

static opr_status step_bzip2(opr_stream *stream, char *out, size_t room, size_t *made,
                             opr_error *err)
{
    bz_stream *z = &stream->bzip2;
    z->next_in = stream->next;
    z->avail_in = (unsigned)(stream->end - stream->next);
    z->next_out = out;
    z->avail_out = (unsigned)room;
    const int result = BZ2_bzDecompress(z);
    stream->next = z->next_in;
    *made = room - z->avail_out;
    if (result == BZ_STREAM_END)
        end_member(stream);
    else if (result == BZ_MEM_ERROR)
        return opr_fail_memory(err, 4 << 20, "decompression");
    else if (result != BZ_OK)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "the compressed data are corrupt (bzip2)" OPR_AGAIN);
    return OPR_OK;
}

static opr_status decode_compressed(opr_stream *stream, char *out, size_t room, size_t *made,
                                    opr_error *err)
{
    const bool deflate = stream->encoding == OPR_ENCODING_DEFLATE;
    while (!*made) {
        OPR_TRY(refill(stream, err));
        const bool starved = stream->next == stream->end;
        if (!stream->in_member) {
            // Anything but another member is padding, which gzip itself ignores too.
            if (starved || *stream->next != (deflate ? '\x1F' : 'B'))
                break;
            OPR_TRY(begin_member(stream, err));
        }
        OPR_TRY((deflate ? step_deflate : step_bzip2)(stream, out, room, made, err));
        if (starved && !*made && stream->in_member)
            return OPR_FAIL(err, OPR_ERR_FORMAT,
                            "the compressed data are cut short after yielding %" PRIu64
                            " bytes" OPR_AGAIN,
                            stream->position);
    }
    return OPR_OK;
}

// ---- Data written as text ----

static opr_status decode_hex(opr_stream *stream, char *out, size_t room, size_t *made,
                             opr_error *err)
{
    for (int high = -1, c = 0; *made < room;) {
        OPR_TRY(next_byte(stream, &c, err));
        if (c == EOF)
            break;
        if (opr_is_space(c))
            continue;
        c = opr_lower(c);
        if (!opr_is_digit(c) && (c < 'a' || c > 'f'))
            return OPR_FAIL(err, OPR_ERR_FORMAT, "the data are not all hexadecimal" OPR_AGAIN);
        const int digit = opr_is_digit(c) ? c - '0' : c - 'a' + 10;
        if (high >= 0)
            out[(*made)++] = (char)(16 * high + digit);
        high = high >= 0 ? -1 : digit;
    }
    return OPR_OK;
}

static bool parse_integer_voxel(const char *word, opr_type type, uint64_t *bits)
{
    if (type == OPR_U64 && word[0] != '-') {
        char *end = NULL;
        errno = 0;
        *bits = strtoull_l(word, &end, 10, opr_c_locale());
        return !*end && !errno;
    }
    int64_t value = 0;
    if (!opr_parse_integer(opr_text_string(word), &value))
        return false;
    *bits = (uint64_t)value;
    if (opr_type_size(type) == 8)
        return type == OPR_I64;
    const int64_t span = (int64_t)1 << 8 * opr_type_size(type);
    const int64_t lowest = type == OPR_I8 || type == OPR_I16 || type == OPR_I32 ? -span / 2 : 0;
    return value >= lowest && value < lowest + span;
}

static bool parse_voxel(const char *word, opr_type type, char *out)
{
    const size_t size = opr_type_size(type);
    if (type != OPR_F32 && type != OPR_F64) {
        uint64_t bits = 0;
        const bool valid = parse_integer_voxel(word, type, &bits);
        memcpy(out, (char *)&bits + (OPR_HOST_BIG_ENDIAN ? sizeof bits - size : 0), size);
        return valid;
    }
    double value = 0;
    if (!opr_parse_double(opr_text_string(word), &value))
        return false;
    const float single = (float)value;
    memcpy(out, type == OPR_F32 ? (const void *)&single : &value, size);
    return type == OPR_F64 || isfinite(single) || !isfinite(value);
}

static opr_status decode_text(opr_stream *stream, char *out, size_t room, size_t *made,
                              opr_error *err)
{
    const size_t size = opr_type_size(stream->type);
    char word[400];
    size_t length = 0;
    for (int c = 0; c != EOF && *made + size <= room;) {
        OPR_TRY(next_byte(stream, &c, err));
        const bool separator = c == EOF || c == ',' || opr_is_space(c);
        if (!separator && length + 1 < sizeof word) {
            word[length++] = (char)(c ? c : '?');
        } else if (length) {
            word[length] = '\0';
            if (!separator || !parse_voxel(word, stream->type, out + *made))
                return OPR_FAIL(err, OPR_ERR_FORMAT,
                                "value %" PRIu64 " is \"%.40s\", which is no %s; correct it or the "
                                "type in the header",
                                (stream->position + *made) / size + 1, word,
                                opr_type_name(stream->type));
            *made += size;
            length = 0;
        }
    }
    return OPR_OK;
}

// ---- Positioning ----

static opr_status restart(opr_stream *stream, opr_error *err)
{
    end_member(stream);
    stream->position = 0;
    stream->file_offset = stream->start;
    stream->next = stream->end = stream->buffer;
    if (stream->encoding == OPR_ENCODING_DEFLATE || stream->encoding == OPR_ENCODING_BZIP2)
        return begin_member(stream, err);
    return stream->archive ? opr_archive_begin(stream->archive, stream->member, err) : OPR_OK;
}

// Decodes at least one byte, unless the stream has ended.
static opr_status decode(opr_stream *stream, char *out, uint64_t room, size_t *made, opr_error *err)
{
    *made = 0;
    room = opr_min(room, MAX_STEP_BYTES);
    opr_status status;
    if (stream->encoding == OPR_ENCODING_HEX)
        status = decode_hex(stream, out, room, made, err);
    else if (stream->encoding == OPR_ENCODING_TEXT)
        status = decode_text(stream, out, room, made, err);
    else if (stream->archive)
        status = opr_archive_next(stream->archive, out, room, made, err);
    else
        status = decode_compressed(stream, out, room, made, err);
    // After a failure the decoder's state is unknown, so the next read has to start over.
    stream->position = status == OPR_OK ? stream->position + *made : UINT64_MAX;
    return status;
}

// Gives fewer bytes than requested if the data end first.
static opr_status seek(opr_stream *stream, uint64_t position, opr_error *err)
{
    if (position < stream->position)
        OPR_TRY(restart(stream, err));
    for (size_t made = 1; made && stream->position < position;) {
        const uint64_t room = opr_min(position - stream->position, sizeof stream->discard);
        OPR_TRY(decode(stream, stream->discard, room, &made, err));
    }
    return OPR_OK;
}

static opr_status find_start(opr_stream *stream, opr_stream_start start, opr_error *err)
{
    stream->file_offset = start.offset;
    stream->next = stream->end = stream->buffer;
    for (int c = 0; start.lines && c != EOF; start.lines -= c == '\n')
        OPR_TRY(next_byte(stream, &c, err));
    const uint64_t size = stream->file.size;
    const uint64_t after_lines = stream->file_offset - (uint64_t)(stream->end - stream->next);
    stream->start = opr_min(opr_min(after_lines, size) + opr_min(start.bytes, size), size);
    return restart(stream, err);
}

opr_status opr_stream_open(const char *path, opr_stream_start start, opr_encoding encoding,
                           opr_type type, opr_stream **out, opr_error *err)
{
    opr_stream *stream = *out = calloc(1, sizeof *stream);
    if (!stream)
        return opr_fail_memory(err, sizeof *stream, "reading");
    stream->encoding = encoding;
    stream->type = type;
    opr_status status = opr_file_open(path, &stream->file, err);
    if (status == OPR_OK && encoding == OPR_ENCODING_ZIP) {
        stream->member = start.offset;
        start.offset = 0;
        status = opr_archive_open(path, &stream->archive, err);
    }
    if (status == OPR_OK)
        status = find_start(stream, start, err);
    if (status != OPR_OK)
        opr_stream_close(out);
    return status;
}

void opr_stream_close(opr_stream **stream)
{
    if (!*stream)
        return;
    end_member(*stream);
    opr_archive_close(&(*stream)->archive);
    opr_file_close(&(*stream)->file);
    free(*stream);
    *stream = NULL;
}

void opr_stream_watch(opr_stream *stream, opr_progress progress, size_t part, size_t parts)
{
    stream->progress = progress;
    stream->part = part;
    stream->parts = parts;
}

uint64_t opr_stream_stored_size(const opr_stream *stream)
{
    return stream->file.size - stream->start;
}

opr_status opr_stream_read(opr_stream *stream, uint64_t position, void *bytes, size_t size,
                           size_t *count, opr_error *err)
{
    if (stream->encoding == OPR_ENCODING_RAW) {
        const uint64_t stored = opr_stream_stored_size(stream);
        *count = opr_min(size, stored - opr_min(position, stored));
        return opr_file_read(&stream->file, stream->start + position, bytes, *count, err);
    }
    *count = 0;
    OPR_TRY(seek(stream, position, err));
    for (size_t made = stream->position == position; made && *count < size; *count += made)
        OPR_TRY(decode(stream, (char *)bytes + *count, size - *count, &made, err));
    return OPR_OK;
}

opr_status opr_stream_measure(opr_stream *stream, uint64_t *size, opr_error *err)
{
    *size = opr_stream_stored_size(stream);
    if (stream->encoding == OPR_ENCODING_RAW)
        return OPR_OK;
    OPR_TRY(seek(stream, INT64_MAX, err));
    *size = stream->position;
    return OPR_OK;
}
