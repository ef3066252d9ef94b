#include "store.h"

#include <blosc.h>
#include <sys/stat.h>
#include <zstd.h>

static const char *put(const char *folder, const char *name, const void *bytes, size_t size)
{
    char path[256];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(scratch_path(path), 0777);
        *slash = '/';
    }
    return scratch_file(path, bytes, size);
}

const char *put_text(const char *folder, const char *name, const char *text)
{
    return put(folder, name, text, strlen(text));
}

const char *put_json(const char *folder, const char *name, const char *text)
{
    blob json = {0};
    add_text(&json, "%s", text);
    for (char *quote; (quote = strchr(json.bytes, '\''));)
        *quote = '"';
    put_text(folder, name, json.bytes);
    return scratch_path(folder);
}

static void add_crc(blob *to)
{
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < 8 * to->size; i++)
        crc = crc >> 1 ^ ((crc ^ (uint8_t)to->bytes[i / 8] >> i % 8) & 1 ? 0x82F63B78U : 0);
    add_integer(to, ~crc, 4, false);
}

// Finds the place of the `index`th item of a box whose axes are rotated by `turn`.
static bool unravel(int index, const int shape[RANK], int turn, bool reversed, int at[RANK])
{
    for (int i = RANK; i-- > 0;) {
        const int axis = reversed ? RANK - 1 - i : (i + turn) % RANK;
        at[axis] = index % shape[axis];
        index /= shape[axis];
    }
    return index == 0;
}

static void make_chunk(blob *to, const store *s, const int grid[RANK])
{
    blob raw = {0};
    int at[RANK];
    for (int i = 0; unravel(i, s->chunk, s->outer_turn + s->inner_turn, s->reversed, at); i++) {
        for (int axis = 0; axis < RANK; axis++)
            at[axis] += grid[axis] * s->chunk[axis];
        add_integer(&raw, ramp(at[4], at[3], at[2], at[1], at[0]), 2, s->big_endian);
    }
    if (s->how == WITH_ZSTD)
        to->size = ZSTD_compress(to->bytes, sizeof to->bytes, raw.bytes, raw.size, 1);
    else if (s->how == WITH_BLOSC)
        to->size = blosc_compress_ctx(5, BLOSC_SHUFFLE, 2, raw.size, raw.bytes, to->bytes,
                                      sizeof to->bytes, "lz4", 0, 1);
    else
        add_packed(to, &raw, s->how == NONE ? PLAIN : s->how == WITH_GZIP ? GZIP : ZLIB);
    if (s->crc)
        add_crc(to);
}

static void make_shard(blob *to, const store *s, const int grid[RANK])
{
    blob chunks = {0}, index = {0};
    int at[RANK], count = 1;
    for (int axis = 0; axis < RANK; axis++)
        count *= s->per_shard[axis];
    for (int i = 0; unravel(i, s->per_shard, s->outer_turn, false, at); i++) {
        for (int axis = 0; axis < RANK; axis++)
            at[axis] += grid[axis] * s->per_shard[axis];
        blob chunk = {0};
        make_chunk(&chunk, s, at);
        add_integer(&index, chunks.size + (s->index_first ? 16 * count + 4 : 0), 8, false);
        add_integer(&index, chunk.size, 8, false);
        add_bytes(&chunks, chunk.bytes, chunk.size);
    }
    add_crc(&index);
    const blob *first = s->index_first ? &index : &chunks,
               *last = s->index_first ? &chunks : &index;
    add_bytes(add_bytes(to, first->bytes, first->size), last->bytes, last->size);
}

static void add_list(blob *to, const char *key, const int items[RANK], int turn)
{
    add_text(to, "'%s':", key);
    for (int i = 0; i < RANK; i++)
        add_text(to, "%c%d", i ? ',' : '[', items[(i + turn) % RANK]);
    add_text(to, "]");
}

static void add_transpose(blob *to, int turn)
{
    add_list(add_text(to, "{'name':'transpose','configuration':{"), "order", (int[]){0, 1, 2, 3, 4},
             turn);
    add_text(to, "}},");
}

static const char *const codec_names[] = {"", "gzip", "zlib", "zstd", "blosc"};

static void add_v3(blob *to, const store *s, const int file_shape[RANK])
{
    add_text(to,
             "'node_type':'array','data_type':'int16','chunk_key_encoding':{'name':'%s','"
             "configuration':{'separator':'%c'}},'chunk_grid':{'name':'regular','configuration':{",
             s->v2_keys ? "v2" : "default", s->nested ? '/' : '.');
    add_list(to, "chunk_shape", file_shape, 0);
    add_transpose(add_text(to, "}},'codecs':["), s->outer_turn);
    if (s->sharded) {
        add_text(to,
                 "{'name':'sharding_indexed','configuration':{'index_location':'%s','index_codecs':"
                 "['bytes','crc32c'],",
                 s->index_first ? "start" : "end");
        add_list(to, "chunk_shape", s->chunk, s->outer_turn);
        add_text(to, ",'codecs':[");
    }
    add_transpose(to, s->inner_turn);
    add_text(to, "{'name':'bytes','configuration':{'endian':'%s'}}",
             s->big_endian ? "big" : "little");
    if (s->how)
        add_text(to, ",{'name':'%s'}", codec_names[s->how]);
    add_text(to, "%s%s]", s->crc ? ",{'name':'crc32c'}" : "", s->sharded ? "]}}" : "");
}

static void put_metadata(const char *folder, const store *s, const int *shape,
                         const int *file_shape)
{
    blob json = {0};
    add_list(add_text(&json, "{'zarr_format':%d,'fill_value':-7,", 2 + s->v3), "shape", shape, 0);
    add_text(&json, ",\r\n");
    if (s->v3) {
        add_v3(&json, s, file_shape);
    } else {
        add_list(&json, "chunks", s->chunk, 0);
        add_text(&json, ",'dtype':'%ci2','order':'%c'", s->big_endian ? '>' : '<',
                 s->reversed ? 'F' : 'C');
        if (s->how)
            add_text(&json, ",'compressor':{'id':'%s'}", codec_names[s->how]);
    }
    add_text(&json, "}");
    for (char *quote; (quote = strchr(json.bytes, '\''));)
        *quote = '"';
    put_text(folder, s->v3 ? "zarr.json" : ".zarray", json.bytes);
}

const char *put_array(const char *folder, store s)
{
    const int shape[] = {s.frames ? s.frames : 1, s.channels ? s.channels : 1, NZ, NY, NX};
    int file_shape[RANK], files[RANK], at[RANK];
    for (int axis = 0; axis < RANK; axis++) {
        s.chunk[axis] = s.chunk[axis] ? s.chunk[axis] : shape[axis];
        s.per_shard[axis] = s.sharded && s.per_shard[axis] ? s.per_shard[axis] : 1;
        file_shape[axis] = s.chunk[axis] * s.per_shard[axis];
        files[axis] = (shape[axis] + file_shape[axis] - 1) / file_shape[axis];
    }
    put_metadata(folder, &s, shape, file_shape);
    const char *path = NULL;
    const bool prefix = s.v3 && !s.v2_keys;
    for (int i = 0; unravel(i, files, 0, false, at); i++) {
        blob name = {0}, file = {0};
        add_text(&name, "c");
        for (int axis = 0; axis < RANK; axis++)
            add_text(&name, "%c%d", s.nested ? '/' : '.', at[axis]);
        (s.sharded ? make_shard : make_chunk)(&file, &s, at);
        path = put(folder, name.bytes + (prefix ? 0 : 2), file.bytes, file.size);
    }
    return path;
}
