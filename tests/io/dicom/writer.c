#include "io/dicom/writer.h"

#include <openjpeg.h>

static bool is_implicit, is_big, is_unknown;

static void add_head(blob *to, uint32_t tag, const char *vr, uint32_t length)
{
    add_integer(add_integer(to, tag >> 16, 2, is_big), tag & 0xFFFF, 2, is_big);
    if (is_implicit || !vr)
        add_integer(to, length, 4, is_big);
    else if (is_unknown && tag >> 16 == 0x28)
        add_integer(add_integer(add_text(to, "UN"), 0, 2, false), length, 4, false);
    else if (vr[0] == 'O' || vr[1] == 'Q')
        add_integer(add_integer(add_text(to, "%s", vr), 0, 2, false), length, 4, is_big);
    else
        add_integer(add_text(to, "%s", vr), length, 2, is_big);
}

static void add_element(blob *to, uint32_t tag, const char *vr, const void *bytes, size_t size)
{
    add_head(to, tag, vr, size + size % 2);
    add_bytes(add_bytes(to, bytes, size), !vr || vr[0] == 'U' ? "" : " ", size % 2);
}

__attribute__((format(printf, 4, 5))) static void add_string(blob *to, uint32_t tag, const char *vr,
                                                             const char *format, ...)
{
    char text[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    add_element(to, tag, vr, text, strlen(text));
}

static void add_short(blob *to, uint32_t tag, int value)
{
    add_head(to, tag, "US", 2);
    add_integer(to, value, 2, is_big);
}

static void begin(blob *to, uint32_t sequence)
{
    add_head(to, sequence, "SQ", UINT32_MAX);
    add_head(to, 0xFFFEE000, NULL, UINT32_MAX);
}

static void end(blob *to)
{
    add_head(to, 0xFFFEE00D, NULL, 0);
    add_head(to, 0xFFFEE0DD, NULL, 0);
}

static int value_at(const slice *s, int frame, int i)
{
    const int pixel = i / s->samples;
    return s->values ? s->values[frame * s->columns * s->rows * s->samples + i]
                     : ramp(pixel % s->columns, pixel / s->columns,
                            s->enhanced ? s->z - frame : s->z + frame, i % s->samples, s->time);
}

// The unused bits are set, as an overlay would set them.
static uint32_t cell_at(const slice *s, int frame, int i)
{
    const uint32_t mask = (uint32_t)((1ULL << s->stored) - 1) << s->low_bit;
    return (uint32_t)value_at(s, frame, i) << s->low_bit | ~mask;
}

static void encode_rle(blob *to, const slice *s, int frame)
{
    const int width = s->bits / 8, segments = width * s->samples, count = s->columns * s->rows;
    add_integer(to, segments, 4, false);
    for (int i = 0; i < 15; i++)
        add_integer(to, i < segments ? 64 + 2 * count * i : 0, 4, false);
    for (int k = 0; k < segments; k++)
        for (int i = 0; i < count; i++)
            add_integer(add_integer(to, 0, 1, false),
                        cell_at(s, frame, i * s->samples + k / width) >>
                            8 * (width - 1 - k % width),
                        1, false);
}

static void add_bits(blob *to, uint32_t *pending, uint32_t value, int count)
{
    while (count--) {
        *pending = *pending << 1 | (value >> count & 1);
        if (*pending >> 8) {
            add_integer(to, *pending & 0xFF, *pending == 0x1FF ? 2 : 1, false);
            *pending = 1;
        }
    }
}

// Lossless, predicting from the left, with five bits for each of the 17 categories.
static void encode_jpeg(blob *to, const slice *s, int frame)
{
    const int n = s->samples, row = s->columns * n, mask = (1 << s->stored) - 1;
    add_integer(add_integer(add_text(to, "\xFF\xD8\xFF\xC3"), 8 + 3 * n, 2, true), s->stored, 1,
                true);
    add_integer(add_integer(add_integer(to, s->rows, 2, true), s->columns, 2, true), n, 1, true);
    for (int c = 0; c < n; c++)
        add_integer(to, (c + 1) << 16 | 0x1100, 3, true);
    add_bytes(to, (uint8_t[21]){0xFF, 0xC4, 0, 36, [9] = 17}, 21);
    for (int i = 0; i < 17; i++)
        add_integer(to, i, 1, true);
    add_integer(add_integer(add_text(to, "\xFF\xDA"), 6 + 2 * n, 2, true), n, 1, true);
    for (int c = 0; c < n; c++)
        add_integer(to, (c + 1) << 8, 2, true);
    add_integer(to, 0x010000, 3, true);
    uint32_t pending = 1;
    for (int i = 0; i < row * s->rows; i++) {
        const int guess = i < n ? mask / 2 + 1 : value_at(s, frame, i - (i % row < n ? row : n));
        const int step = (int16_t)((value_at(s, frame, i) & mask) - (guess & mask));
        const int category = step ? 32 - __builtin_clz(abs(step)) : 0;
        add_bits(to, &pending, category, 5);
        add_bits(to, &pending, step < 0 ? step - 1 : step, category % 16);
    }
    while (pending != 1)
        add_bits(to, &pending, 1, 1);
    add_text(to, "\xFF\xD9");
}

static OPJ_SIZE_T write_blob(void *bytes, OPJ_SIZE_T size, void *to)
{
    add_bytes(to, bytes, size);
    return size;
}

static void encode_jpeg_2000(blob *to, const slice *s, int frame)
{
    const opj_image_cmptparm_t part = {
        .dx = 1, .dy = 1, .w = s->columns, .h = s->rows, .prec = s->stored, .sgnd = s->is_signed};
    opj_image_t *image = opj_image_create(s->samples, (opj_image_cmptparm_t[]){part, part, part},
                                          OPJ_CLRSPC_UNKNOWN);
    image->x1 = s->columns;
    image->y1 = s->rows;
    for (int i = 0; i < s->columns * s->rows * s->samples; i++)
        image->comps[i % s->samples].data[i / s->samples] = value_at(s, frame, i);
    opj_cparameters_t settings;
    opj_set_default_encoder_parameters(&settings);
    settings.numresolution = settings.tcp_numlayers = settings.cp_disto_alloc = 1;
    opj_codec_t *codec = opj_create_compress(OPJ_CODEC_J2K);
    opj_stream_t *stream = opj_stream_create(4096, OPJ_FALSE);
    opj_stream_set_user_data(stream, to, NULL);
    opj_stream_set_write_function(stream, write_blob);
    require(opj_setup_encoder(codec, &settings, image) &&
            opj_start_compress(codec, image, stream) && opj_encode(codec, stream) &&
            opj_end_compress(codec, stream));
    opj_stream_destroy(stream);
    opj_destroy_codec(codec);
    opj_image_destroy(image);
}

static void add_fragments(blob *to, const slice *s)
{
    add_head(to, 0x7FE00010, "OB", UINT32_MAX);
    add_head(to, 0xFFFEE000, NULL, 0);
    for (int frame = 0; frame < s->frames; frame++) {
        blob coded = {0};
        if (s->stream)
            coded = *s->stream;
        else
            (s->syntax == RLE    ? encode_rle
             : s->syntax == JPEG ? encode_jpeg
                                 : encode_jpeg_2000)(&coded, s, frame);
        const size_t split = s->syntax == RLE ? 0 : 20;
        if (split)
            add_element(to, 0xFFFEE000, NULL, coded.bytes, split);
        add_element(to, 0xFFFEE000, NULL, coded.bytes + split, coded.size - split);
    }
    add_head(to, 0xFFFEE0DD, NULL, 0);
}

static void add_cells(blob *to, const slice *s)
{
    const int pixels = s->columns * s->rows, count = pixels * s->samples;
    const int size = count * s->frames * s->bits / 8;
    add_head(to, 0x7FE00010, "OW", size + size % 2);
    char *start = to->bytes + to->size;
    for (int frame = 0; frame < s->frames; frame++)
        for (int i = 0; i < count; i++)
            add_integer(to, cell_at(s, frame, s->planar ? i % pixels * s->samples + i / pixels : i),
                        s->bits / 8, is_big);
    add_bytes(to, "", size % 2);
    for (int i = 0; is_big && s->bits == 8 && i < size; i += 2) {
        const char first = start[i];
        start[i] = start[i + 1];
        start[i + 1] = first;
    }
}

static void add_position(blob *to, const slice *s, int z)
{
    add_string(to, 0x00200032, "DS", "%g\\%g\\%g", s->position[0], s->position[1],
               s->position[2] + 2 * z);
}

static void add_groups(blob *to, const slice *s)
{
    begin(to, 0x52009229);
    begin(to, 0x00289110);
    add_string(to, 0x00280030, "DS", "0.25\\0.5");
    end(to);
    end(to);
    add_head(to, 0x52009230, "SQ", UINT32_MAX);
    for (int frame = 0; frame < s->frames; frame++) {
        add_head(to, 0xFFFEE000, NULL, UINT32_MAX);
        begin(to, 0x00209113);
        add_position(to, s, s->z - frame);
        end(to);
        add_head(to, 0xFFFEE00D, NULL, 0);
    }
    add_head(to, 0xFFFEE0DD, NULL, 0);
}

static void add_data(blob *to, const slice *s)
{
    add_string(to, 0x00080008, "CS", "%s", s->image_type ? s->image_type : "ORIGINAL");
    add_string(to, 0x00080016, "UI", "1.2.840.10008.5.1.4.1.1.2");
    add_string(to, 0x00080018, "UI", "2.25.%d.%d.%d", s->series, s->z, s->time);
    if (s->claimed_bytes)
        add_head(to, 0x00091000, "OB", s->claimed_bytes);
    if (s->patient) {
        add_string(to, 0x00100010, "PN", "%s", s->patient);
        add_string(to, 0x00100020, "LO", "ID-%s", s->patient);
    }
    if (s->cine)
        add_string(to, 0x00181063, "DS", "40");
    add_string(to, 0x0020000E, "UI", "2.25.%d", s->series);
    add_string(to, 0x00200011, "IS", "%d", s->series);
    add_string(to, 0x00200012, "IS", "%d", s->acquisition);
    add_string(to, 0x00200013, "IS", "%d", s->number);
    if (!s->unplaced && !s->enhanced)
        add_position(to, s, s->z);
    if (s->orientation)
        add_string(to, 0x00200037, "DS", "%s", s->orientation);
    add_short(to, 0x00280002, s->samples);
    add_string(to, 0x00280004, "CS", "%s",
               s->model         ? s->model
               : s->samples > 1 ? "RGB"
                                : "MONOCHROME2");
    add_short(to, 0x00280006, s->planar);
    add_string(to, 0x00280008, "IS", "%d", s->frames);
    add_short(to, 0x00280010, s->claimed_rows ? s->claimed_rows : s->rows);
    add_short(to, 0x00280011, s->columns);
    if (!s->enhanced)
        add_string(to, 0x00280030, "DS", "0.25\\0.5");
    add_short(to, 0x00280100, s->bits);
    add_short(to, 0x00280101, s->stored);
    add_short(to, 0x00280102, s->low_bit + s->stored - 1);
    add_short(to, 0x00280103, s->is_signed);
    if (s->slope != 0) {
        add_string(to, 0x00281052, "DS", "-10");
        add_string(to, 0x00281053, "DS", "%g", s->slope);
    }
    if (s->frame_offsets)
        add_string(to, 0x3004000C, "DS", "%s", s->frame_offsets);
    if (s->enhanced)
        add_groups(to, s);
    if (!s->no_pixels)
        (s->syntax >= RLE ? add_fragments : add_cells)(to, s);
}

static void add_meta(blob *to, const slice *s)
{
    static const char *const endings[] = {".1", "", ".2", ".1.99", ".5", ".4.70", ".4.90"};
    blob meta = {0};
    add_element(&meta, 0x00020001, "OB", "\0\1", 2);
    add_string(&meta, 0x00020010, "UI", "1.2.840.10008.1.2%s",
               s->uid ? s->uid : endings[s->syntax]);
    add_text(add_bytes(to, (char[128]){0}, 128), "DICM");
    add_head(to, 0x00020000, "UL", 4);
    add_bytes(add_integer(to, meta.size, 4, false), meta.bytes, meta.size);
}

static int or_else(int value, int otherwise)
{
    return value ? value : otherwise;
}

const char *write_slice(const char *folder, const char *name, slice s)
{
    s.is_signed |= !s.values && !s.stream;
    s.columns = or_else(s.columns, NX);
    s.rows = or_else(s.rows, NY);
    s.samples = or_else(s.samples, 1);
    s.frames = or_else(s.frames, 1);
    s.bits = or_else(s.bits, 16);
    s.stored = or_else(s.stored, s.bits);
    blob file = {0}, data = {0}, packed = {0};
    is_implicit = is_big = false;
    if (!s.bare)
        add_meta(&file, &s);
    is_implicit = s.syntax == IMPLICIT;
    is_big = s.syntax == BIG;
    is_unknown = s.unknown_types;
    add_data(&data, &s);
    if (s.syntax == DEFLATED) { // without zlib's header and checksum
        add_packed(&packed, &data, ZLIB);
        add_bytes(&file, packed.bytes + 2, packed.size - 6);
    } else {
        add_bytes(&file, data.bytes, data.size);
    }
    char path[256];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return save(path, &file);
}

const char *write_ramp(const char *folder, const char *prefix, slice s)
{
    const char *path = NULL;
    for (s.z = 0; s.z < NZ; s.z++) {
        char name[64];
        s.number = NZ * (s.time + 1) - s.z;
        snprintf(name, sizeof name, "%s%d", prefix, s.number);
        path = write_slice(folder, name, s);
    }
    return path;
}

const char *new_folder(void)
{
    static int count;
    char name[64];
    snprintf(name, sizeof name, "s\xC3\xA9rie %d", count++);
    return strrchr(make_folder(name), '/') + 1;
}
