#include "app/paths.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct kept {
    struct kept *next;
    char text[];
} kept;

const char *kept_text(const char *text)
{
    static kept *_Atomic all;
    kept *copy = malloc(sizeof *copy + strlen(text) + 1);
    if (!copy)
        return NULL;
    copy->next = atomic_exchange(&all, copy);
    return memcpy(copy->text, text, strlen(text) + 1);
}

size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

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
    return fits(
        snprintf(out, PATH_MAX, "%.*s%s", *name == '/' ? 0 : (int)folder_length(file), file, name));
}

// Links in the folder are followed, since ".." would follow them too. The last name stays: a link's
// name may say what it holds.
static bool resolve_folder(const char *path, char out[PATH_MAX])
{
    char folder[PATH_MAX], real[PATH_MAX];
    return path_beside(path, ".", folder) && realpath(folder, real) &&
           fits(snprintf(out, PATH_MAX, "%s/%s", strcmp(real, "/") ? real : "",
                         path + folder_length(path)));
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

void next_free_name(const char *extension, char *name, size_t size)
{
    int number = 1;
    do
        snprintf(name, size, "opalray-%03d.%s", number++, extension);
    while (access(name, F_OK) == 0);
}
