#include "fixture.h"

#include <bzlib.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

notes heard;

int ramp(int x, int y, int z, int channel, int frame)
{
    return 300 + x + 10 * y + 100 * z + 1000 * channel + 10000 * frame;
}

blob *add_bytes(blob *to, const void *bytes, size_t size)
{
    require(size <= sizeof to->bytes - to->size);
    memcpy(to->bytes + to->size, bytes, size);
    to->size += size;
    return to;
}

blob *add_text(blob *to, const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return add_bytes(to, text, strlen(text));
}

blob *add_integer(blob *to, uint64_t value, size_t size, bool big_endian)
{
    for (size_t i = 0; i < size; i++)
        add_bytes(to, &(uint8_t){value >> 8 * (big_endian ? size - 1 - i : i)}, 1);
    return to;
}

blob *add_utf16(blob *to, const char16_t *text, bool big_endian)
{
    add_integer(to, 0xFEFF, 2, big_endian);
    while (*text)
        add_integer(to, *text++, 2, big_endian);
    return to;
}

blob *add_float(blob *to, float value, bool big_endian)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return add_integer(to, bits, sizeof bits, big_endian);
}

static blob *add_deflated(blob *to, const blob *from, int window_bits)
{
    z_stream z = {.next_in = (const Bytef *)from->bytes,
                  .avail_in = from->size,
                  .next_out = (Bytef *)to->bytes + to->size,
                  .avail_out = sizeof to->bytes - to->size};
    require(deflateInit2(&z, 6, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY) == Z_OK);
    require(deflate(&z, Z_FINISH) == Z_STREAM_END);
    to->size += z.total_out;
    deflateEnd(&z);
    return to;
}

blob *add_packed(blob *to, const blob *from, packing how)
{
    const uint8_t *bytes = (const uint8_t *)from->bytes;
    if (how == GZIP || how == ZLIB)
        return add_deflated(to, from, how == GZIP ? 16 + MAX_WBITS : MAX_WBITS);
    if (how == BZIP2) {
        blob copy = *from;
        unsigned size = sizeof to->bytes - to->size;
        require(
            !BZ2_bzBuffToBuffCompress(to->bytes + to->size, &size, copy.bytes, copy.size, 1, 0, 0));
        to->size += size;
    }
    for (size_t i = 0; how == HEX && i < from->size; i++)
        add_text(to, i % 16 ? "%02x" : "\n%02X", bytes[i]);
    for (size_t i = 0; how == DECIMAL && i < from->size; i += 2)
        add_text(to, "%d\n", (int16_t)(bytes[i] | bytes[i + 1] << 8));
    return how == PLAIN ? add_bytes(to, bytes, from->size) : to;
}

blob *add_ramp(blob *to, const char *order, int channels, int frames, bool big_endian)
{
    const int shape[] = {NX, NY, NZ, channels, frames};
    for (int i = 0; i < NX * NY * NZ * channels * frames; i++) {
        int at[5] = {0}, rest = i;
        for (const char *letter = order; *letter; letter++) {
            const size_t axis = strcspn("xyzct", (char[]){*letter, '\0'});
            at[axis] = rest % shape[axis];
            rest /= shape[axis];
        }
        add_integer(to, ramp(at[0], at[1], at[2], at[3], at[4]), 2, big_endian);
    }
    return to;
}

const char *save(const char *name, const blob *file)
{
    return scratch_file(name, file->bytes, file->size);
}

const char *save_ramp(const char *name, const char *text, packing how)
{
    blob file = {0}, voxels = {0};
    add_ramp(&voxels, "xyz", 1, 1, false);
    return save(name, add_packed(add_text(&file, "%s", text), &voxels, how));
}

const char *make_folder(const char *name)
{
    const char *path = scratch_path(name);
    require(mkdir(path, 0777) == 0);
    return path;
}

opr_volume *open_volume(const char *path)
{
    opr_volume *volume = NULL;
    heard = (notes){0};
    assert_ok(opr_volume_open(path, opr_open_params(.log = {collect_note, &heard}), &volume, &err));
    return volume;
}

static void assert_region(const opr_volume *volume, const opr_region *region)
{
    const int64_t *origin = region->origin, *size = region->size;
    int16_t *voxels = malloc(size[0] * size[1] * size[2] * sizeof *voxels);
    require(voxels);
    assert_ok(opr_volume_read(volume, region, voxels, &err));
    const int16_t *voxel = voxels;
    for (int z = origin[2]; z < origin[2] + size[2]; z++)
        for (int y = origin[1]; y < origin[1] + size[1]; y++)
            for (int x = origin[0]; x < origin[0] + size[0]; x++)
                assert_int_equal(*voxel++, ramp(x, y, z, region->channel, region->frame));
    free(voxels);
}

void assert_ramp(opr_volume *volume, int channels, int frames)
{
    const opr_volume_params *header = opr_volume_header(volume);
    assert_int_equal(opr_type_size(header->type), 2);
    assert_int_equal(header->channels, channels);
    assert_int_equal(header->frames, frames);
    uint64_t seed = 1;
    for (int i = 0; i < 40 * channels * frames; i++) {
        opr_region region = {.channel = i % channels, .frame = i / channels % frames};
        for (int axis = 0; axis < 3; axis++) {
            const int64_t size = header->size[axis];
            const bool whole = i < channels * frames || random_unit(&seed) < 0.3;
            region.origin[axis] = whole ? 0 : random_unit(&seed) * size;
            region.size[axis] =
                whole ? size : 1 + random_unit(&seed) * (size - region.origin[axis]);
        }
        assert_region(volume, &region);
    }
    assert_int_equal(header->size[2], NZ);
    assert_true(header->size[0] >= NX && header->size[1] >= NY);
    opr_volume_destroy(&volume);
}

void assert_matrix(const char *path, const double rows[12])
{
    opr_volume *volume = open_volume(path);
    for (int i = 0; i < 12; i++)
        assert_near(opr_volume_header(volume)->index_to_lps[4 * (i % 4) + i / 4], rows[i],
                    1e-6 * (rows[i] < 0   ? -rows[i]
                            : rows[i] > 0 ? rows[i]
                                          : 1));
    opr_volume_destroy(&volume);
}

static opr_status load(const char *path, opr_file_kind kind)
{
    opr_volume *volume = NULL;
    opr_mesh *mesh = NULL;
    opr_transfer *transfer = NULL;
    opr_status status = kind == OPR_FILE_VOLUME ? opr_volume_open(path, NULL, &volume, &err)
                        : kind == OPR_FILE_MESH ? opr_mesh_load(path, NULL, &mesh, &err)
                                                : opr_transfer_load(path, NULL, 0, &transfer, &err);
    const opr_volume_params *header = opr_volume_header(volume);
    for (int i = 0; header && status == OPR_OK && i < header->channels * header->frames; i++)
        status = opr_volume_load(volume, i % header->channels, i / header->channels, &err);
    opr_volume_destroy(&volume);
    opr_mesh_destroy(&mesh);
    opr_transfer_destroy(&transfer);
    return status;
}

// glibc lets the streams be replaced, which leaves a sanitizer's reports visible.
opr_status load_silently(const char *path, opr_file_kind kind)
{
    char *printed = NULL;
    size_t size = 0;
    FILE *out = stdout, *errors = stderr, *capture = open_memstream(&printed, &size);
    require(capture);
    stdout = stderr = capture;
    const opr_status status = load(path, kind);
    stdout = out;
    stderr = errors;
    fclose(capture);
    assert_string_equal(printed, "");
    free(printed);
    if (status != OPR_OK) {
        assert_int_equal(err.status, status);
        assert_contains(err.message, path);
        assert_contains(err.message, "; ");
    }
    return status;
}

void assert_survives_damage(const char *path, const char *part, opr_file_kind kind, size_t spare)
{
    size_t size = 0;
    char *bytes = read_whole_file(part, &size);
    const int file = open(part, O_WRONLY);
    assert_ok(load_silently(path, kind));
    for (size_t length = size > spare ? size - spare : 0; length-- > 0;) {
        require(ftruncate(file, length) == 0);
        const opr_status status = load_silently(path, kind);
        if (status == OPR_OK || status == OPR_ERR_ARGUMENT || status == OPR_ERR_MEMORY)
            fail_msg("%s cut from %zu to %zu bytes gave status %d", part, size, length, status);
    }
    require(pwrite(file, bytes, size, 0) == (ssize_t)size);
    uint64_t seed = size;
    for (size_t at = 0; at < size; at++) {
        const char changed = (char)(bytes[at] ^ 1 << (int)(8 * random_unit(&seed)));
        require(pwrite(file, &changed, 1, at) == 1);
        const opr_status status = load_silently(path, kind);
        assert_true(status != OPR_ERR_ARGUMENT && status != OPR_ERR_MEMORY);
        require(pwrite(file, bytes + at, 1, at) == 1);
    }
    close(file);
    free(bytes);
}
