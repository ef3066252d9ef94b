// A VTK array as a row of blocks that decode independently, however it is stored.
#ifndef OPR_IO_VOLUME_VTK_BLOCKS_H
#define OPR_IO_VOLUME_VTK_BLOCKS_H

#include "io/volume/vtk/image.h"

typedef struct opr_vtk_blocks {
    const opr_file *file;
    opr_vtk_storage storage;
    opr_vtk_framing framing;
    opr_type type;
    uint64_t start, end; // in the file, or in `unwrapped`
    char *unwrapped;     // base64 that had white space taken out
    uint64_t skip;       // bytes from `start` to the first block, after any base64 is decoded

    uint64_t bytes, block_bytes, count; // decoded
    uint64_t *offsets;                  // count + 1 of them, for text and compressed blocks
} opr_vtk_blocks;

// Finds the blocks, and checks that the file can hold them. Free them even after a failure.
opr_status opr_vtk_blocks_find(opr_vtk_blocks *blocks, const opr_vtk_array *array, uint64_t values,
                               const opr_progress *progress, opr_error *err);
void opr_vtk_blocks_free(opr_vtk_blocks *blocks);

static inline uint64_t opr_vtk_block_size(const opr_vtk_blocks *blocks, uint64_t index)
{
    return opr_min(blocks->block_bytes, blocks->bytes - index * blocks->block_bytes);
}

// Gives values in the host's byte order. Any number of threads may call it at once.
opr_status opr_vtk_block_decode(const opr_vtk_blocks *blocks, uint64_t index, char *out,
                                opr_error *err);

// The same for arrays written as text.
opr_status opr_vtk_text_find(opr_vtk_blocks *blocks, const opr_progress *progress, opr_error *err);
opr_status opr_vtk_text_parse(const opr_vtk_blocks *blocks, uint64_t index, opr_text text,
                              char *out, opr_error *err);

#endif
