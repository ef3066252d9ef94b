// Messages, growing arrays and bytes: what every reader and writer needs.
#ifndef OPR_IO_COMMON_SUPPORT_H
#define OPR_IO_COMMON_SUPPORT_H

#include <opalray/io.h>

#include "base/common.h"
#include "core/numbers.h"

#include <stdlib.h>

#define OPR_HOST_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

// The remedy that ends most messages about damaged files.
#define OPR_AGAIN "; copy or export the file again"

// The remedy for data that lie on no regular grid.
#define OPR_RESAMPLE "resample it to image data, for example with ParaView's Resample To Image"

static inline uint64_t opr_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

// Puts a file's name in front of the error's message, which readers write as "cause; remedy".
static inline opr_status opr_blame(const char *name, opr_status status, opr_error *err)
{
    if (status == OPR_OK || !err)
        return status;
    // Only the end of a long path is kept, so that the cause still fits in the message.
    const size_t excess = strlen(name) - opr_min(strlen(name), 300);
    return OPR_FAIL(err, status, "%s%s: %s", excess ? "..." : "", name + excess, err->message);
}

// Turns the status `from` into `to`, in the error as well.
static inline opr_status opr_restate(opr_status status, opr_status from, opr_status to,
                                     opr_error *err)
{
    if (status == from && err)
        err->status = to;
    return status == from ? to : status;
}

// Reports progress on the calling thread, and fails if the caller cancels. In a parallel loop, only
// thread 0 may call it.
static inline opr_status opr_advance(const opr_progress *progress, uint64_t done, uint64_t total,
                                     opr_error *err)
{
    if (!progress->report ||
        progress->report(progress->user, total ? (double)done / (double)total : 1))
        return OPR_OK;
    return OPR_FAIL(err, OPR_ERR_CANCELLED, "loading was cancelled");
}

// What an `errno` means, in the same words in every locale.
const char *opr_errno_text(int number);

// Grows an array, if necessary, to hold `count` items. `array` is the address of its pointer.
opr_status opr_reserve(void *array, size_t *capacity, size_t count, size_t item_size,
                       opr_error *err);

// Reads an unsigned integer of 1 to 8 bytes.
static inline uint64_t opr_unpack(const void *bytes, size_t size, bool big_endian)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | ((const uint8_t *)bytes)[big_endian ? i : size - 1 - i];
    return value;
}

static inline double opr_unpack_float(const void *bytes, bool big_endian)
{
    float value = 0;
    memcpy(&value, &(uint32_t){(uint32_t)opr_unpack(bytes, sizeof value, big_endian)},
           sizeof value);
    return value;
}

void opr_swap_bytes(void *items, size_t count, size_t item_size);

// Packs every `stride`th item of `from` into `to`.
void opr_gather(void *to, const void *from, size_t count, size_t stride, size_t item_size);

#endif
