#include "support/scratch.h"

#include "support/check.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct path_node {
    struct path_node *next;
    char text[];
} path_node;

static char folder[1024];
static path_node *paths;

// The fuzzers start from the files that the tests write.
static bool keeps_files(void)
{
    return getenv("OPALRAY_KEEP_FILES") != NULL;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    return remove(path);
}

static void remove_folder(void)
{
    if (!keeps_files())
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    while (paths) {
        path_node *next = paths->next;
        free(paths);
        paths = next;
    }
}

const char *scratch_path(const char *name)
{
    if (!*folder) {
        const char *base = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/opalray-test-XXXXXX", base ? base : "/tmp");
        require(mkdtemp(folder));
        atexit(remove_folder);
    }
    const size_t size = strlen(folder) + strlen(name) + 2;
    path_node *node = malloc(sizeof *node + size);
    require(node);
    snprintf(node->text, size, "%s/%s", folder, name);
    node->next = paths;
    paths = node;
    return node->text;
}

static const char *write_file(const char *name, const void *bytes, size_t size)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    require(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *scratch_file(const char *name, const void *bytes, size_t size)
{
    static int copies;
    const char *slash = strrchr(name, '/');
    if (keeps_files()) { // tests write over their files and damage them
        char copy[256];
        snprintf(copy, sizeof copy, "copy%d-%s", copies++, slash ? slash + 1 : name);
        write_file(copy, bytes, size);
    }
    return write_file(name, bytes, size);
}

const char *scratch_text(const char *name, const char *text)
{
    return scratch_file(name, text, strlen(text));
}

char *read_whole_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    require(file);
    require(fseek(file, 0, SEEK_END) == 0);
    const long length = ftell(file);
    require(length >= 0 && fseek(file, 0, SEEK_SET) == 0);
    char *bytes = malloc((size_t)length + 1);
    require(bytes);
    assert_int_equal(fread(bytes, 1, (size_t)length, file), length);
    fclose(file);
    bytes[length] = '\0';
    if (size)
        *size = (size_t)length;
    return bytes;
}
