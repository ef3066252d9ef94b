// Files and folders to read from.
#ifndef OPR_IO_COMMON_INPUT_H
#define OPR_IO_COMMON_INPUT_H

#include "io/common/support.h"
#include "io/common/text.h"

// A regular file. Pipes and devices are refused: they can block, and cannot be read twice.
typedef struct opr_file {
    int descriptor; // -1 when closed
    uint64_t size;
} opr_file;

opr_status opr_file_open(const char *path, opr_file *file, opr_error *err);
void opr_file_close(opr_file *file);

// Reads exactly `size` bytes.
opr_status opr_file_read(const opr_file *file, uint64_t offset, void *bytes, size_t size,
                         opr_error *err);

// Reads the first `size` bytes into memory that the caller frees.
opr_status opr_file_load(const opr_file *file, size_t size, char **bytes, opr_error *err);

// The same for text. UTF-16 with a byte-order mark becomes UTF-8, and `text` points into `bytes`.
// The caller frees `bytes` even after a failure.
opr_status opr_file_load_text(const opr_file *file, size_t size, char **bytes, opr_text *text,
                              opr_error *err);

enum { OPR_HEAD_BYTES = 2048 };

// A 16-bit code unit becomes at most three bytes of UTF-8.
#define OPR_UTF8_ROOM(utf16_bytes) ((utf16_bytes) / 2 * 3)

// The file or folder that the user named, with the first bytes from which its format is recognised.
typedef struct opr_input {
    const char *name; // as given, for messages
    char *path;       // absolute, so that a volume outlives a change of directory
    opr_log log;
    opr_offers offers;
    opr_progress progress; // readers copy this for later reads
    bool folder;
    char *pattern; // NULL, or which of the folder's files count, as fnmatch() takes it
    opr_file file;
    char head[OPR_HEAD_BYTES];                     // zero past the end of the file
    opr_text text;                                 // the head as text
    char head_utf8[OPR_UTF8_ROOM(OPR_HEAD_BYTES)]; // holds `text` if the file is UTF-16
} opr_input;

// A name that does not exist is a pattern if its last part has a shell's wildcards, or %d, %04d or
// #### for a number. Call opr_input_close() afterwards, whether or not this succeeds.
opr_status opr_input_open(const char *name, const opr_log *log, opr_input *input, opr_error *err);
void opr_input_close(opr_input *input);

// Whether a file of the folder belongs to the input.
bool opr_input_takes(const opr_input *folder, const char *path);

// Passes a note about the input to the caller's log.
__attribute__((format(printf, 2, 3))) void opr_input_note(const opr_input *input,
                                                          const char *format, ...);

// Tells the caller of a series or array that has nothing but a name.
static inline void opr_input_offer(const opr_input *input, const char *name, bool is_series,
                                   bool is_chosen)
{
    if (input->offers.hear)
        input->offers.hear(input->offers.user,
                           &(opr_offer){is_series, is_chosen, name, "", "", "", 0});
}

// Whether the bytes start with a UTF-16 byte-order mark.
bool opr_is_utf16(const char *bytes, size_t size);

const char *opr_base_name(const char *path);

// `extensions` is a list such as ".nii .nii.gz". Case is ignored.
bool opr_has_extension(const char *path, const char *extensions);

// The path of `name`, taken from the folder that holds `path` unless absolute. The caller frees it.
opr_status opr_path_beside(const char *path, opr_text name, char **out, opr_error *err);

typedef struct opr_paths {
    char **items;
    size_t count, capacity;
} opr_paths;

// Appends opr_path_beside(path, name).
opr_status opr_paths_add(opr_paths *paths, const char *path, opr_text name, opr_error *err);
void opr_paths_free(opr_paths *paths);

#endif
