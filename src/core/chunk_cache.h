// The decoded chunks that a streamed volume keeps, within a quarter of its budget. A brick needs
// parts of eight chunks, and its neighbours need the rest of those.
#ifndef OPR_CORE_CHUNK_CACHE_H
#define OPR_CORE_CHUNK_CACHE_H

#include <opalray/opalray.h>

typedef struct opr_chunk_cache opr_chunk_cache;

opr_status opr_chunk_cache_create(const opr_volume_params *header, opr_chunk_cache **out,
                                  opr_error *err);

// No read may be under way during these two. They accept NULL.
void opr_chunk_cache_clear(opr_chunk_cache *self);
void opr_chunk_cache_destroy(opr_chunk_cache *self);

// opr_volume_read() through the cache, for a valid region. Threads: any.
opr_status opr_chunks_read(const opr_volume *volume, const opr_region *region, void *voxels,
                           opr_error *err);

// Whether that would not have to wait. If it would, the chunks are read in the background.
bool opr_chunks_request(const opr_volume *volume, const opr_region *region);

#endif
