#include "viewer/files/recovery.h"

#include "base/common.h"
#include "document/json.h"
#include "document/output.h"
#include "document/paths.h"
#include "document/scene_format.h"
#include "document/scene_write.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

// As the XDG Base Directory specification has it. The name ends in a slash.
static bool find_folder(char folder[PATH_MAX])
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    const bool has_state = state && *state == '/';
    return (has_state || (home && *home)) &&
           snprintf(folder, PATH_MAX, "%s%s/opalray/recovery/", has_state ? state : home,
                    has_state ? "" : "/.local/state") < PATH_MAX - NAME_MAX;
}

static void let_go(recovery_copy *copy)
{
    if (*copy->path)
        close(copy->lock);
    *copy->path = '\0';
}

// ---- This window's copy ----

// Names sort by age.
static opr_status name_copy(char path[PATH_MAX], opr_error *err)
{
    if (!find_folder(path))
        return OPR_FAIL(err, OPR_ERR_IO, "there is no state folder; set HOME or XDG_STATE_HOME");
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700); // a failure shows when the file is written
        *slash = '/';
    }
    const time_t now = time(NULL);
    char *end = path + strlen(path);
    end += strftime(end, NAME_MAX / 2, "%Y%m%d-%H%M%S", gmtime_r(&now, &(struct tm){0}));
    snprintf(end, NAME_MAX / 2, "-%ld.json", (long)getpid());
    return OPR_OK;
}

// The scene, and the file that it belongs to. The caller frees it.
static opr_status compose(const document *doc, char **text, opr_error *err)
{
    const document_file *target = doc->file;
    char *plain = NULL, path[PATH_MAX];
    OPR_TRY(scene_file_text(NULL, doc, &plain, err));
    json_t *root = json_loads(plain, 0, NULL);
    free(plain);
    if (target->path && !output_is_stream(target->path) && path_from_root(target->path, path))
        json_object_set_new(
            root, SCENE_RECOVERY_KEY,
            json_pack("{so sI}", "of", json_bytes(path), "checksum", (json_int_t)target->checksum));
    *text = json_dumps(root, JSON_INDENT(2));
    json_decref(root);
    return *text ? OPR_OK : opr_fail_memory(err, sizeof *doc, "a recovery copy");
}

// The new file is locked before it takes the name, so no other window ever finds it free.
static opr_status write_copy(recovery_copy *copy, const char *text, opr_error *err)
{
    recovery_copy next = *copy;
    if (!*next.path)
        OPR_TRY(name_copy(next.path, err));
    const struct stat private = {.st_mode = 0600, .st_uid = geteuid(), .st_gid = getegid()};
    output to = {OUTPUT_SCENE, .path = next.path, .model = &private};
    opr_draft draft;
    opr_status status = output_open(&to, &draft, err);
    next.lock = status == OPR_OK ? fcntl(draft.descriptor, F_DUPFD_CLOEXEC, 0) : -1;
    if (status == OPR_OK) {
        flock(next.lock, LOCK_EX | LOCK_NB);
        status = opr_draft_finish(&draft, text, strlen(text), err);
    }
    opr_draft_release(&draft);
    if (status == OPR_OK) {
        let_go(copy);
        *copy = next;
    } else if (next.lock >= 0) {
        close(next.lock);
    }
    return status;
}

void recovery_keep(recovery *self, const document *doc)
{
    char *text = NULL;
    opr_error err;
    const bool is_kept =
        compose(doc, &text, &err) == OPR_OK && write_copy(&self->own, text, &err) == OPR_OK;
    free(text);
    if (!is_kept && !self->has_warned)
        feedback_tell(self->out, INK_WARNING, "there is no recovery copy, so save often: %s",
                      err.message);
    self->has_warned = !is_kept;
}

void recovery_drop(recovery *self)
{
    if (*self->own.path)
        unlink(self->own.path);
    let_go(&self->own);
}

// ---- Those that were left ----

// A living window may have replaced the file between its opening and the lock. On a file system
// without locks, offering a living window's copy is the lesser harm.
static bool claim(recovery_copy *copy, const char *path, struct stat *info)
{
    const int lock = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (lock < 0)
        return false;
    const bool is_free = flock(lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
    if (!is_free || fstat(lock, info) != 0 || !S_ISREG(info->st_mode) || !info->st_nlink) {
        close(lock);
        return false;
    }
    copy->lock = lock;
    snprintf(copy->path, sizeof copy->path, "%s", path);
    return true;
}

// The scene file that a copy belongs to, or NULL.
static const char *target_of(const json_t *root, char room[PATH_MAX])
{
    return json_bytes_value(json_object_get(json_object_get(root, SCENE_RECOVERY_KEY), "of"), room);
}

static void describe(recovery *self, time_t written)
{
    json_t *root = json_load_file(self->offered.path, 0, NULL);
    const json_t *items = json_object_get(root, "volumes");
    items = items ? items : json_object_get(root, "meshes");
    char room[PATH_MAX], target_room[PATH_MAX], when[32];
    const char *first = json_bytes_value(json_object_get(json_array_get(items, 0), "path"), room);
    const char *target = target_of(root, target_room);
    strftime(when, sizeof when, "%Y-%m-%d %H:%M", localtime_r(&written, &(struct tm){0}));
    snprintf(self->description, sizeof self->description, "%.255s%s%.255s%s, from %s",
             last_component(first ? first : self->offered.path), target ? " (" : "",
             target ? last_component(target) : "", target ? ")" : "", when);
    json_decref(root);
    opr_note(&self->out->terminal, "unsaved edits of %s, can be restored; they are in %s",
             self->description, self->offered.path);
}

static int is_copy(const struct dirent *entry)
{
    const char *extension = strrchr(entry->d_name, '.');
    return *entry->d_name != '.' && extension && strcmp(extension, ".json") == 0;
}

void recovery_offer_next(recovery *self, bool discard)
{
    char last[PATH_MAX], folder[PATH_MAX], path[PATH_MAX];
    memcpy(last, self->offered.path, sizeof last);
    if (discard)
        unlink(last);
    let_go(&self->offered);
    struct dirent **entries = NULL;
    int count = find_folder(folder) ? scandir(folder, &entries, is_copy, alphasort) : 0;
    for (struct stat info; count-- > 0; free(entries[count]))
        if (!*self->offered.path && path_beside(folder, entries[count]->d_name, path) &&
            (!*last || strcmp(path, last) < 0) && claim(&self->offered, path, &info))
            describe(self, info.st_mtime);
    free(entries);
}

void recovery_end_offer(recovery *self)
{
    let_go(&self->offered);
}

void recovery_adopt(recovery *self, const document *doc)
{
    json_t *root = json_load_file(self->offered.path, 0, NULL);
    const json_t *about = json_object_get(root, SCENE_RECOVERY_KEY);
    char room[PATH_MAX];
    const char *target = target_of(root, room);
    doc->file->path = NULL;
    if (target)
        text_pool_keep(doc->texts, target, &doc->file->path, NULL);
    doc->file->checksum = (uint32_t)json_integer_value(json_object_get(about, "checksum"));
    json_decref(root);
    recovery_drop(self);
    self->own = self->offered;
    *self->offered.path = '\0';
    feedback_tell(self->out, INK_PLAIN, "Restored the edits of %s", self->description);
}

void recovery_release(recovery *self)
{
    if (*self->own.path)
        opr_note(&self->out->terminal,
                 "the unsaved edits are kept in %s, and will be offered at the next start",
                 self->own.path);
    let_go(&self->own);
    let_go(&self->offered);
}
