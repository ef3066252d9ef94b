// How the CPU reads voxels, gradients and the transfer table: a whole batch at a time.
#ifndef OPR_KERNELS_DEVICE_CPU_FETCH_H
#define OPR_KERNELS_DEVICE_CPU_FETCH_H

#include "kernels/device/cpu/bricks.h"
#include "kernels/device/cpu/device.h"

#include "kernels/paging/pages.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

OPR_KERNEL float opr_fetch_voxel(const opr_field *field, opr_type type, int x, int y, int z)
{
    const size_t i =
        ((size_t)z * (size_t)field->size[1] + (size_t)y) * (size_t)field->size[0] + (size_t)x;
    switch (type) {
    case OPR_U8:
        return ((const uint8_t *)field->cpu.rows)[i];
    case OPR_I16:
        return ((const int16_t *)field->cpu.rows)[i];
    case OPR_U16:
        return ((const uint16_t *)field->cpu.rows)[i];
    default:
        return ((const float *)field->cpu.rows)[i];
    }
}

// For each sample, the voxel at or below it and how far it lies towards the next.
typedef struct opr_taps {
    opr_type type;
    int row; // voxels a side of a brick, with its apron
    const char *voxel[OPR_SPAN];
    opr_floats x, y, z;
    opr_floats flat; // to add to the values of a paged field
} opr_taps;

OPR_KERNEL int opr_width_of(opr_type type)
{
    return type == OPR_U8 ? 1 : type == OPR_F32 ? 4 : 2;
}

OPR_KERNEL opr_ints opr_split(const float position[OPR_SPAN], int size, bool nearest,
                              opr_floats *fraction)
{
    const float offset = nearest ? 0 : 0.5F;
    float inside[OPR_SPAN];
    OPR_EACH_SAMPLE (i)
        inside[i] = opr_clamp(position[i] - offset, 0, (float)(size - 1));
    const opr_ints voxel = __builtin_convertvector(opr_floats_at(inside), opr_ints);
    *fraction = opr_floats_at(inside) - __builtin_convertvector(voxel, opr_floats);
    return voxel;
}

// A pool's slots follow each other in memory. An absent page reads the first, as a flat one does.
OPR_KERNEL void opr_find_paged_taps(const opr_field *field, opr_ints x, opr_ints y, opr_ints z,
                                    opr_taps *taps)
{
    const int bits = field->page_bits, mask = (1 << bits) - 1;
    const int row = taps->row = (1 << bits) + OPR_BRICK_APRON;
    const int columns = (int)opr_page_count(field, 0), rows = (int)opr_page_count(field, 1);
    const opr_ints page = ((z >> bits) * rows + (y >> bits)) * columns + (x >> bits);
    const opr_ints place = (((z & mask) + 1) * row + (y & mask) + 1) * row + (x & mask) + 1;
    float flat[OPR_SPAN];
    OPR_UNROLL
    for (int i = 0; i < OPR_SPAN; i++) {
        const uint32_t state = field->paging.states[page[i]];
        flat[i] = field->paging.pages[page[i]].value;
        taps->voxel[i] =
            (const char *)field->cpu.bricks +
            (state > OPR_PAGE_FLAT ? state - OPR_PAGE_FLAT : 0) * field->cpu.brick_bytes +
            (size_t)(uint32_t)place[i] * (size_t)opr_width_of(taps->type);
    }
    taps->flat = opr_floats_at(flat);
}

OPR_KERNEL opr_taps opr_find_taps(const opr_field *field, opr_type type, bool is_paged,
                                  bool nearest, const opr_batch *batch)
{
    enum { SHIFT = OPR_BRICK_BITS, MASK = OPR_BRICK - 1 };
    opr_taps taps;
    taps.type = type;
    const opr_ints x = opr_split(batch->x, field->size[0], nearest, &taps.x);
    const opr_ints y = opr_split(batch->y, field->size[1], nearest, &taps.y);
    const opr_ints z = opr_split(batch->z, field->size[2], nearest, &taps.z);
    if (is_paged) {
        opr_find_paged_taps(field, x + OPR_PAGE_LEAD, y + OPR_PAGE_LEAD, z + OPR_PAGE_LEAD, &taps);
        return taps;
    }
    taps.row = OPR_BRICK_ROW;
    taps.flat = -(opr_floats){0}; // the zero whose addition changes nothing, and so takes no code
    const int *counts = field->cpu.brick_counts;
    const opr_ints brick = ((z >> SHIFT) * counts[1] + (y >> SHIFT)) * counts[0] + (x >> SHIFT);
    const opr_ints place =
        ((z & MASK) + 1) * OPR_BRICK_SLICE + ((y & MASK) + 1) * OPR_BRICK_ROW + (x & MASK) + 1;
    OPR_UNROLL
    for (int i = 0; i < OPR_SPAN; i++)
        taps.voxel[i] = (const char *)field->cpu.bricks +
                        (uint32_t)brick[i] * field->cpu.brick_bytes +
                        (size_t)(uint32_t)place[i] * (size_t)opr_width_of(type);
    return taps;
}

// The four bytes at an offset from each sample's voxel.
OPR_KERNEL opr_ints opr_gather(const opr_taps *taps, int voxels)
{
    int32_t w[OPR_SPAN];
    OPR_UNROLL
    for (int i = 0; i < OPR_SPAN; i++)
        memcpy(&w[i], taps->voxel[i] + voxels * opr_width_of(taps->type), sizeof w[i]);
#ifdef __AVX2__
        // Broadcast loads and blends beat both inserts and, on most processors, the gather
        // instruction.
#define OPR_TWO(i) _mm256_blend_epi32(_mm256_set1_epi32(w[i]), _mm256_set1_epi32(w[(i) + 1]), 0xaa)
    return (opr_ints)_mm256_blend_epi32(_mm256_blend_epi32(OPR_TWO(0), OPR_TWO(2), 0xcc),
                                        _mm256_blend_epi32(OPR_TWO(4), OPR_TWO(6), 0xcc), 0xf0);
#else
    return (opr_ints){w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7]};
#endif
}

// Two voxels that are neighbours along x, for each sample.
typedef struct opr_pair {
    opr_floats first, second;
} opr_pair;

OPR_KERNEL opr_pair opr_gather_pair(const opr_taps *taps, int x, int y, int z)
{
    typedef uint32_t words __attribute__((vector_size(sizeof(opr_ints))));
    const int offset = (z * taps->row + y) * taps->row + x;
    const opr_ints word = opr_gather(taps, offset);
    if (taps->type == OPR_F32)
        return (opr_pair){(opr_floats)word, (opr_floats)opr_gather(taps, offset + 1)};
    opr_ints first = word & 0xffff, second = (opr_ints)((words)word >> 16);
    if (taps->type == OPR_I16) {
        first = (opr_ints)((words)word << 16) >> 16;
        second = word >> 16;
    } else if (taps->type == OPR_U8) {
        first = word & 0xff;
        second = word >> 8 & 0xff;
    }
    return (opr_pair){__builtin_convertvector(first, opr_floats),
                      __builtin_convertvector(second, opr_floats)};
}

// Exact where both ends are equal, so flat regions have no gradient at all.
OPR_KERNEL opr_floats opr_lerp(const opr_taps *taps, opr_floats a, opr_floats b, opr_floats t)
{
    // An end with no weight must not count, even if it is NaN.
    const opr_ints weighted = taps->type == OPR_F32 ? -(opr_ints)t >> 31 : (opr_ints){0} - 1;
    return a + t * (opr_floats)((opr_ints)(b - a) & weighted);
}

// `rows` is indexed by z, then y.
OPR_KERNEL opr_floats opr_lerp_rows(const opr_taps *taps, opr_floats rows[2][2])
{
    return opr_lerp(taps, opr_lerp(taps, rows[0][0], rows[0][1], taps->y),
                    opr_lerp(taps, rows[1][0], rows[1][1], taps->y), taps->z);
}

OPR_KERNEL opr_floats opr_row(const opr_taps *taps, int y, int z)
{
    const opr_pair pair = opr_gather_pair(taps, 0, y, z);
    return opr_lerp(taps, pair.first, pair.second, taps->x);
}

OPR_KERNEL void opr_fetch_values_of(const opr_field *field, opr_type type, bool is_paged,
                                    opr_batch *batch)
{
    const opr_taps taps = opr_find_taps(field, type, is_paged, field->nearest, batch);
    if (field->nearest) {
        opr_put_floats(batch->value, opr_gather_pair(&taps, 0, 0, 0).first + taps.flat);
        return;
    }
    opr_floats rows[2][2] = {{opr_row(&taps, 0, 0), opr_row(&taps, 1, 0)},
                             {opr_row(&taps, 0, 1), opr_row(&taps, 1, 1)}};
    opr_put_floats(batch->value, opr_lerp_rows(&taps, rows) + taps.flat);
}

// Central differences one voxel each way, filtered like the values: 32 voxels in all. The value
// comes with them.
OPR_KERNEL void opr_fetch_gradients_of(const opr_field *field, opr_type type, bool is_paged,
                                       opr_batch *batch)
{
    const opr_taps taps = opr_find_taps(field, type, is_paged, false, batch);
    opr_floats rows[2][2], dx[2][2], dy[2][2], dz[2][2];
    OPR_UNROLL
    for (int i = 0; i < 4; i++) {
        const int y = i % 2, z = i / 2;
        const opr_pair left = opr_gather_pair(&taps, -1, y, z);
        const opr_pair right = opr_gather_pair(&taps, 1, y, z);
        rows[z][y] = opr_lerp(&taps, left.second, right.first, taps.x);
        dx[z][y] = opr_lerp(&taps, right.first - left.first, right.second - left.second, taps.x);
    }
    OPR_UNROLL
    for (int i = 0; i < 2; i++) {
        dy[i][0] = rows[i][1] - opr_row(&taps, -1, i);
        dy[i][1] = opr_row(&taps, 2, i) - rows[i][0];
        dz[0][i] = rows[1][i] - opr_row(&taps, i, -1);
        dz[1][i] = opr_row(&taps, i, 2) - rows[0][i];
    }
    const opr_floats x = opr_lerp_rows(&taps, dx), y = opr_lerp_rows(&taps, dy);
    const opr_floats z = opr_lerp_rows(&taps, dz);
    const opr_vec3 *to_world = field->to_gradient;
    opr_put_floats(batch->gx, to_world[0].x * x + to_world[0].y * y + to_world[0].z * z);
    opr_put_floats(batch->gy, to_world[1].x * x + to_world[1].y * y + to_world[1].z * z);
    opr_put_floats(batch->gz, to_world[2].x * x + to_world[2].y * y + to_world[2].z * z);
    opr_put_floats(batch->value, opr_lerp_rows(&taps, rows) + taps.flat);
}

// Calls `function` with the voxels' type as a compile-time constant.
#define OPR_BY_TYPE(function, field, ...)                                                          \
    ((field)->type == OPR_U8    ? function(field, OPR_U8, __VA_ARGS__)                             \
     : (field)->type == OPR_I16 ? function(field, OPR_I16, __VA_ARGS__)                            \
     : (field)->type == OPR_U16 ? function(field, OPR_U16, __VA_ARGS__)                            \
                                : function(field, OPR_F32, __VA_ARGS__))

// These are too large to inline everywhere.
#define OPR_CALLED static __attribute__((noinline, unused))

OPR_CALLED void opr_fetch_from_pool(const opr_field *field, bool with_gradients, opr_batch *batch)
{
    if (with_gradients)
        OPR_BY_TYPE(opr_fetch_gradients_of, field, true, batch);
    else
        OPR_BY_TYPE(opr_fetch_values_of, field, true, batch);
}

OPR_CALLED void opr_fetch_gradients(const opr_field *field, unsigned features, opr_batch *batch)
{
    if (opr_is_paged(field, features))
        opr_fetch_from_pool(field, true, batch);
    else
        OPR_BY_TYPE(opr_fetch_gradients_of, field, false, batch);
}

OPR_CALLED void opr_fetch_values(const opr_field *field, unsigned features, opr_batch *batch)
{
    if (features & OPR_FEATURE_FUSED)
        opr_fetch_gradients(field, features, batch);
    else if (opr_is_paged(field, features))
        opr_fetch_from_pool(field, false, batch);
    else
        OPR_BY_TYPE(opr_fetch_values_of, field, false, batch);
}

// A brick holds one channel, so the CPU never has OPR_FEATURE_CHANNELS.
OPR_KERNEL void opr_fetch_channels(const opr_field *field, opr_batch *batch,
                                   float values[OPR_TEXEL_CHANNELS][OPR_SPAN])
{
    opr_fetch_values(field, 0, batch);
    for (int n = 0; n < OPR_TEXEL_CHANNELS; n++)
        OPR_EACH_SAMPLE (i)
            values[n][i] = n == 0 ? batch->value[i] : 0;
}

// The voxels that the samples lie in, of a field of floats.
OPR_CALLED void opr_fetch_nearest(const opr_field *field, unsigned features, const opr_batch *batch,
                                  float voxels[OPR_SPAN])
{
    const opr_taps taps = opr_find_taps(field, OPR_F32, opr_is_paged(field, features), true, batch);
    opr_put_floats(voxels, (opr_floats)opr_gather(&taps, 0) + taps.flat);
}

OPR_KERNEL uint32_t *opr_texel_address(const opr_texture3d *texture, int x, int y, int z)
{
    return texture->cpu.words + (z * texture->size[1] + y) * texture->size[0] + x;
}

OPR_KERNEL uint32_t opr_load_texel(const opr_texture3d *texture, int x, int y, int z)
{
    return *opr_texel_address(texture, x, y, z);
}

OPR_KERNEL void opr_store_texel(const opr_texture3d *texture, int x, int y, int z, uint32_t texel)
{
    *opr_texel_address(texture, x, y, z) = texel;
}

// Two neighbouring words for each sample, in half as many loads as two gathers.
OPR_KERNEL void opr_gather_two(const opr_taps *taps, int voxels, opr_ints *first, opr_ints *second)
{
#ifdef __AVX2__
    int64_t w[OPR_SPAN];
    OPR_UNROLL
    for (int i = 0; i < OPR_SPAN; i++)
        memcpy(&w[i], taps->voxel[i] + voxels * opr_width_of(taps->type), sizeof w[i]);
#define OPR_WIDE(i)                                                                                \
    _mm256_blend_epi32(_mm256_set1_epi64x(w[i]), _mm256_set1_epi64x(w[(i) + 1]), 0xcc)
    const opr_ints a = (opr_ints)_mm256_blend_epi32(OPR_WIDE(0), OPR_WIDE(4), 0xf0);
    const opr_ints b = (opr_ints)_mm256_blend_epi32(OPR_WIDE(2), OPR_WIDE(6), 0xf0);
    *first = OPR_SHUFFLE(a, b, 0, 2, 8, 10, 4, 6, 12, 14);
    *second = OPR_SHUFFLE(a, b, 1, 3, 9, 11, 5, 7, 13, 15);
#else
    *first = opr_gather(taps, voxels);
    *second = opr_gather(taps, voxels + 4 / opr_width_of(taps->type));
#endif
}

// The two numbers of a texture, filtered. Reads a row and a slice beyond its end, with no weight.
OPR_KERNEL void opr_fetch_texels(const opr_texture3d *texture, const opr_batch *at,
                                 float first[OPR_SPAN], float second[OPR_SPAN])
{
    typedef uint32_t words __attribute__((vector_size(sizeof(opr_ints))));
    const int row = texture->size[0], slice = row * texture->size[1];
    opr_taps taps;
    taps.type = OPR_U16;
    const opr_ints texel = opr_split(at->x, row, false, &taps.x) +
                           opr_split(at->y, texture->size[1], false, &taps.y) * row +
                           opr_split(at->z, texture->size[2], false, &taps.z) * slice;
    OPR_UNROLL
    for (int i = 0; i < OPR_SPAN; i++)
        taps.voxel[i] = (const char *)(texture->cpu.words + texel[i]);
    opr_floats rows[2][2][2];
    OPR_UNROLL
    for (int i = 0; i < 4; i++) {
        opr_ints left, right;
        opr_gather_two(&taps, 2 * (i % 2 * row + i / 2 * slice), &left, &right);
        const words a = (words)left, b = (words)right;
        OPR_UNROLL
        for (int half = 0; half < 2; half++)
            rows[half][i / 2][i % 2] = opr_lerp(
                &taps, __builtin_convertvector((opr_ints)(a >> 16 * half & 0xffff), opr_floats),
                __builtin_convertvector((opr_ints)(b >> 16 * half & 0xffff), opr_floats), taps.x);
    }
    opr_put_floats(first, opr_lerp_rows(&taps, rows[0]) * (1.0F / UINT16_MAX));
    opr_put_floats(second, opr_lerp_rows(&taps, rows[1]) * (1.0F / UINT16_MAX));
}

// Loads the four numbers of each of eight entries, and turns them into four vectors.
OPR_KERNEL void opr_gather_entries(const void *table, const int entry[OPR_SPAN], opr_floats out[4])
{
    const float(*entries)[4] = (const float(*)[4])(uintptr_t)table;
#ifdef __AVX2__
    opr_floats rows[4];
    OPR_UNROLL
    for (int i = 0; i < 4; i++)
        rows[i] = _mm256_loadu2_m128(entries[entry[i + 4]], entries[entry[i]]);
    const opr_floats ab = _mm256_unpacklo_ps(rows[0], rows[1]);
    const opr_floats cd = _mm256_unpacklo_ps(rows[2], rows[3]);
    const opr_floats ef = _mm256_unpackhi_ps(rows[0], rows[1]);
    const opr_floats gh = _mm256_unpackhi_ps(rows[2], rows[3]);
    out[0] = _mm256_shuffle_ps(ab, cd, 0x44);
    out[1] = _mm256_shuffle_ps(ab, cd, 0xee);
    out[2] = _mm256_shuffle_ps(ef, gh, 0x44);
    out[3] = _mm256_shuffle_ps(ef, gh, 0xee);
#else
    float columns[4][OPR_SPAN];
    for (int i = 0; i < 4 * OPR_SPAN; i++)
        memcpy(&columns[i % 4][i / 4], &entries[entry[i / 4]][i % 4], sizeof(float));
    memcpy(out, columns, sizeof columns);
#endif
}

OPR_KERNEL void opr_fetch_styles(const opr_rgba *table, opr_batch *batch)
{
    opr_floats color[4];
    opr_gather_entries(table, batch->entry, color);
    opr_put_floats(batch->r, color[0]);
    opr_put_floats(batch->g, color[1]);
    opr_put_floats(batch->b, color[2]);
    opr_put_floats(batch->alpha, color[3]);
}

OPR_KERNEL void opr_fetch_entries(const opr_transfer_table *table, unsigned features,
                                  opr_batch *batch)
{
    (void)features;
    opr_fetch_styles(table->entries, batch);
}

// Fills colour and alpha with the sums over the entries from `first` up to `end`.
OPR_KERNEL void opr_fetch_sums(const opr_transfer_table *table, unsigned features,
                               const int first[OPR_SPAN], const int end[OPR_SPAN], opr_batch *batch)
{
    (void)features;
    float *const outputs[4] = {batch->r, batch->g, batch->b, batch->alpha};
    opr_floats a[4], b[4];
    opr_gather_entries(table->sums, first, a);
    opr_gather_entries(table->sums, end, b);
    OPR_UNROLL
    for (int i = 0; i < 4; i++)
        opr_put_floats(outputs[i],
                       __builtin_convertvector((opr_ints)b[i] - (opr_ints)a[i], opr_floats));
}

#endif
