// Allocation for voxels and other large arrays.
#ifndef OPR_BASE_MEMORY_H
#define OPR_BASE_MEMORY_H

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

// Most of the memory that this process could still get, in bytes.
uint64_t opr_host_room(void);

// malloc(), with a wish for huge pages. Faulting in small ones takes longer than filling them from
// a cached file, and a ray crosses more of them than the processor can remember.
static inline void *opr_allocate_large(size_t bytes)
{
    const size_t huge_page = 2 << 20;
    char *memory = malloc(bytes);
    if (memory && bytes >= 4 * huge_page) {
        const size_t lead = -(uintptr_t)memory % huge_page;
        madvise(memory + lead, (bytes - lead) / huge_page * huge_page, MADV_HUGEPAGE);
    }
    return memory;
}

#endif
