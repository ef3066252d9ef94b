#include "document/paths.h"

#include "base/common.h"
#include "base/destination.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

const char *last_component(const char *path)
{
    const char *start = path;
    for (const char *c = path; *c; c++)
        if (c[0] == '/' && c[1] && c[1] != '/')
            start = c + 1;
    return start;
}

static bool fits(int length)
{
    errno = ENAMETOOLONG;
    return length >= 0 && length < PATH_MAX;
}

bool path_beside(const char *file, const char *name, char out[PATH_MAX])
{
    return fits(snprintf(out, PATH_MAX, "%.*s%s", *name == '/' ? 0 : (int)opr_folder_length(file),
                         file, name));
}

// Links in the folder are followed, since ".." would follow them too. The last name stays: a link's
// name may say what it holds.
static bool resolve_folder(const char *path, char out[PATH_MAX])
{
    char folder[PATH_MAX], real[PATH_MAX];
    return path_beside(path, ".", folder) && realpath(folder, real) &&
           fits(snprintf(out, PATH_MAX, "%s/%s", strcmp(real, "/") ? real : "",
                         path + opr_folder_length(path)));
}

bool path_seen_from(const char *file, const char *path, char out[PATH_MAX])
{
    char from[PATH_MAX], to[PATH_MAX];
    if (!resolve_folder(file, from) || !resolve_folder(path, to))
        return false;
    size_t shared = 0, used = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        shared = from[i] == '/' ? i + 1 : shared;
    for (const char *c = from + shared; *c && used + 4 < PATH_MAX; c++)
        if (*c == '/')
            used += (size_t)snprintf(out + used, PATH_MAX - used, "../");
    const char *rest = used || to[shared] ? to + shared : ".";
    return fits((int)used + snprintf(out + used, PATH_MAX - used, "%s", rest));
}

bool path_from_root(const char *path, char out[PATH_MAX])
{
    char folder[PATH_MAX] = "";
    return (*path == '/' || getcwd(folder, sizeof folder)) &&
           fits(snprintf(out, PATH_MAX, "%s%s%s", folder, *folder ? "/" : "", path));
}

bool is_mp4_name(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension && strcasecmp(extension, ".mp4") == 0;
}

bool is_same_file(const char *a, const char *b)
{
    struct stat one, other;
    return stat(a, &one) == 0 && stat(b, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

opr_status read_file(const char *path, size_t most, char **bytes, size_t *size, opr_error *err)
{
    struct stat info;
    const bool exists = stat(path, &info) == 0;
    if (exists && !S_ISREG(info.st_mode))
        return OPR_FAIL(err, OPR_ERR_IO, "%s: is no regular file; name a saved file", path);
    FILE *file = exists ? fopen(path, "rbe") : NULL;
    if (!file)
        return OPR_FAIL(err, OPR_ERR_IO,
                        "%s: cannot open it (%s); check the path and its permissions", path,
                        strerror(errno));
    *size = (size_t)info.st_size < most ? (size_t)info.st_size : most;
    *bytes = calloc(*size + 1, 1);
    const bool whole = *bytes && fread(*bytes, 1, *size, file) == *size;
    fclose(file);
    if (whole)
        return OPR_OK;
    free(*bytes);
    *bytes = NULL;
    return OPR_FAIL(err, OPR_ERR_IO, "%s: cannot read it; check the disk", path);
}

bool file_holds(const char *path, const void *bytes, size_t size)
{
    char *held = NULL;
    size_t held_size = 0;
    const bool is_same = read_file(path, size + 1, &held, &held_size, NULL) == OPR_OK &&
                         held_size == size && memcmp(held, bytes, size) == 0;
    free(held);
    return is_same;
}

opr_status blame_file(const char *path, opr_error *err)
{
    if (!strstr(err->message, path))
        opr_fail(err, err->status, "%s: %s", path, err->message);
    return err->status;
}

void next_free_name(const char *extension, char *name, size_t size)
{
    int number = 1;
    do
        snprintf(name, size, "opalray-%03d.%s", number++, extension);
    while (access(name, F_OK) == 0);
}
