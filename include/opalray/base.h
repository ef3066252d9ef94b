/// What all of Opalray shares: its version, errors and notes.
///
/// Conventions that hold in every Opalray header:
///  - World space is LPS millimetres. Matrices are column-major, as in OpenGL.
///  - A struct that starts with `struct_size` may grow in later releases. Start one with OPR_INIT,
///    or in C with the macro of the same name. A field left at zero takes its default.
///  - A function that can fail returns a status and fills `err`, which may be NULL. The libraries
///    never print and never exit.
///  - A destructor takes the address of the handle, accepts a NULL handle and leaves it NULL.
#ifndef OPALRAY_BASE_H
#define OPALRAY_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define OPR_VERSION "0.1.0"
#define OPR_VERSION_MAJOR 0
#define OPR_VERSION_MINOR 1
#define OPR_VERSION_PATCH 0

#define OPR_API __attribute__((visibility("default")))

/// A struct with its size set and all else at its default: `opr_scene s = OPR_INIT(opr_scene);`.
#ifdef __cplusplus
extern "C++" template <typename Type> inline Type opr_init()
{
    Type made = {};
    made.struct_size = sizeof made;
    return made;
}
#define OPR_INIT(type) opr_init<type>()
#else
#define OPR_INIT(type) ((type){.struct_size = sizeof(type)})

/// A pointer to a struct that lives until the end of the enclosing block. C only.
#define OPR_SIZED(type, ...) (&(type){.struct_size = sizeof(type), __VA_ARGS__})
#endif

/// The version of the library in use, which may be newer than OPR_VERSION. Threads: any.
OPR_API const char *opr_version(void);

// ---- Errors and notes ----

typedef enum opr_status {
    OPR_OK = 0,
    OPR_ERR_ARGUMENT = 1,    ///< The caller passed something invalid.
    OPR_ERR_IO = 2,          ///< A file could not be opened, read or written.
    OPR_ERR_FORMAT = 3,      ///< A file is cut short, corrupt or of an unknown kind.
    OPR_ERR_MEMORY = 4,      ///< Host or device memory ran out.
    OPR_ERR_UNSUPPORTED = 5, ///< Valid, but not possible with this build, device or context.
    OPR_ERR_DEVICE = 6,      ///< CUDA or OpenGL failed.
    OPR_ERR_CANCELLED = 7,   ///< The caller's `cancel` callback asked to stop.
} opr_status;

/// "OPR_OK", "OPR_ERR_ARGUMENT" and so on; NULL for any other value. Threads: any.
OPR_API const char *opr_status_name(opr_status status);

typedef struct opr_error {
    opr_status status;
    char message[1020]; ///< One line: what failed, why, and what to do about it.
} opr_error;

/// Fills `err` unless it is NULL, and returns `status`. For callbacks that report a failure.
/// An argument may point into `err->message`. Threads: any.
OPR_API opr_status opr_fail(opr_error *err, opr_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/// Receives one-line notes about things that worked, but not as asked: a fallback, a guess.
/// Runs on the thread of the call that has something to say. `message` lasts until it returns.
typedef struct opr_log {
    void (*note)(void *user, const char *message);
    void *user;
} opr_log;

#ifdef __cplusplus
}
#endif

#endif
