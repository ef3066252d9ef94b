// The page table: how a level of a volume that is too large to hold is cut up.
//
// A page is a cube of the level's voxels, and its brick is a copy of those, with an apron, in a
// slot of the brick pool. Each fetch looks its page up, so the integrators are the same as for a
// volume that is held whole (Hadwiger and others, "Interactive Volume Exploration of Petascale
// Microscopy Data Streams Using a Visualization-Driven Virtual Memory Approach", 2012).
//
// Pages begin OPR_PAGE_LEAD voxels early. With all its margins, a brick then lies in eight of a
// file's chunks of the same size, and not in 27.
#ifndef OPR_KERNELS_PAGING_PAGES_H
#define OPR_KERNELS_PAGING_PAGES_H

#include "kernels/vector.h"

OPR_KERNEL bool opr_is_paged(const opr_field *field, unsigned features)
{
    return (features & OPR_FEATURE_PAGED) && field->paging.pages;
}

OPR_KERNEL uint32_t opr_page_count(const opr_field *field, int axis)
{
    return (uint32_t)OPR_PAGES_ALONG(field->size[axis], field->page_bits);
}

OPR_KERNEL uint32_t opr_page_total(const opr_field *field)
{
    return opr_page_count(field, 0) * opr_page_count(field, 1) * opr_page_count(field, 2);
}

OPR_KERNEL uint32_t opr_page_index(const opr_field *field, int x, int y, int z)
{
    const uint32_t row = (uint32_t)z * opr_page_count(field, 1) + (uint32_t)y;
    return row * opr_page_count(field, 0) + (uint32_t)x;
}

#endif
