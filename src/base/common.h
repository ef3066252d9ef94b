// Errors, notes, structs that may grow, and the clock: what every part of Opalray needs.
#ifndef OPR_BASE_COMMON_H
#define OPR_BASE_COMMON_H

#include <opalray/base.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define OPR_COUNT(array) (sizeof(array) / sizeof((array)[0]))

// Returns from the calling function unless `call` succeeds. Not for use while owning a resource.
#define OPR_TRY(call)                                                                              \
    do {                                                                                           \
        const opr_status tried = (call);                                                           \
        if (tried != OPR_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

// opr_fail(), in a form that shows compilers and analysers which status comes back.
#define OPR_FAIL(err, status, ...) ((void)opr_fail(err, status, __VA_ARGS__), (opr_status)(status))

static inline opr_status opr_fail_memory(opr_error *err, size_t bytes, const char *purpose)
{
    return OPR_FAIL(err, OPR_ERR_MEMORY,
                    "out of memory: %zu bytes are needed for %s; free some or use less data", bytes,
                    purpose);
}

__attribute__((format(printf, 2, 3))) static inline void opr_note(const opr_log *log,
                                                                  const char *format, ...)
{
    if (!log->note)
        return;
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    log->note(log->user, message);
}

// Reads the `struct_size` that leads a caller's struct.
static inline opr_status opr_struct_size(const void *theirs, const char *type, size_t *size,
                                         opr_error *err)
{
    if (!theirs)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the %s argument is NULL", type);
    *size = *(const size_t *)theirs;
    if (*size < sizeof *size || *size > 4096)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "%s has struct_size %zu; set it to sizeof(%s) before the call", type, *size,
                        type);
    return OPR_OK;
}

// Copies a caller's struct, which may come from an older or newer header, into one of ours.
static inline opr_status opr_struct_in(void *ours, size_t our_size, const void *theirs,
                                       const char *type, opr_error *err)
{
    size_t size = 0;
    memset(ours, 0, our_size);
    OPR_TRY(opr_struct_size(theirs, type, &size, err));
    for (size_t i = our_size; i < size; i++)
        if (((const unsigned char *)theirs)[i])
            return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                            "%s sets a field that Opalray " OPR_VERSION " lacks; upgrade it", type);
    memcpy(ours, theirs, size < our_size ? size : our_size);
    memcpy(ours, &our_size, sizeof our_size);
    return OPR_OK;
}
#define OPR_STRUCT_IN(type, ours, theirs, err) opr_struct_in(ours, sizeof(type), theirs, #type, err)

// Copies a result into a caller's struct, as far as that reaches.
static inline opr_status opr_struct_out(void *theirs, const void *ours, size_t our_size,
                                        const char *type, opr_error *err)
{
    size_t size = 0;
    OPR_TRY(opr_struct_size(theirs, type, &size, err));
    memset(theirs, 0, size);
    memcpy(theirs, ours, size < our_size ? size : our_size);
    memcpy(theirs, &size, sizeof size);
    return OPR_OK;
}
#define OPR_STRUCT_OUT(type, theirs, ours, err)                                                    \
    opr_struct_out(theirs, ours, sizeof(type), #type, err)

static inline double opr_now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

#endif
