// Test files and the checks that every format shares.
#ifndef TESTS_IO_FIXTURE_H
#define TESTS_IO_FIXTURE_H

#include <opalray/io.h>

#include "support/check.h"
#include "support/scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uchar.h>

// The ramp is a volume of this size in which no two voxels are equal.
enum { NX = 5, NY = 4, NZ = 3, RAMP_BYTES = 2 * NX * NY * NZ };
int ramp(int x, int y, int z, int channel, int frame);

// A file in the making. The functions that add to one return it.
typedef struct blob {
    size_t size;
    char bytes[1 << 15];
} blob;

blob *add_bytes(blob *to, const void *bytes, size_t size);
__attribute__((format(printf, 2, 3))) blob *add_text(blob *to, const char *format, ...);
// A byte-order mark, and then the text.
blob *add_utf16(blob *to, const char16_t *text, bool big_endian);
blob *add_integer(blob *to, uint64_t value, size_t size, bool big_endian);
blob *add_float(blob *to, float value, bool big_endian);

typedef enum packing { PLAIN, GZIP, ZLIB, BZIP2, HEX, DECIMAL } packing;

// DECIMAL takes the bytes as little-endian int16.
blob *add_packed(blob *to, const blob *from, packing how);

// The ramp as int16. `order` lists the axes "xyzct" from fastest to slowest.
blob *add_ramp(blob *to, const char *order, int channels, int frames, bool big_endian);

// The text, and then the ramp of one channel and frame in little-endian order.
const char *save_ramp(const char *name, const char *text, packing how);
const char *save(const char *name, const blob *file);
const char *make_folder(const char *name);

// What the last open_volume() was told.
extern notes heard;
opr_volume *open_volume(const char *path);

// Reads the ramp whole and in random regions, in all channels and frames. Destroys the volume.
void assert_ramp(opr_volume *volume, int channels, int frames);

// Compares the top three rows of the matrix, given row by row.
void assert_matrix(const char *path, const double rows[12]);

// Loads all of a file as `kind`, and checks that nothing was printed meanwhile.
opr_status load_silently(const char *path, opr_file_kind kind);

// Loading fails with `status` and a message that starts with the path and contains `words`.
#define assert_refused(path, kind, status, words)                                                  \
    do {                                                                                           \
        const char *refused = (path);                                                              \
        assert_fails(load_silently(refused, kind), status, words);                                 \
        assert_ptr_equal(strstr(err.message, refused), err.message);                               \
    } while (0)
#define assert_bad_volume(path, words) assert_refused(path, OPR_FILE_VOLUME, OPR_ERR_FORMAT, words)

// Loads `path` with the file `part` cut at every length, and then with each byte of it changed.
// Only the last `spare` bytes may go missing unnoticed; no change may crash or print.
void assert_survives_damage(const char *path, const char *part, opr_file_kind kind, size_t spare);

#endif
