#include "viewer/files/chooser.h"

#include "base/common.h"
#include "document/output.h"
#include "document/paths.h"
#include "session/export.h"

#include <stdlib.h>
#include <unistd.h>

static const char *const extensions[] = {
    [CHOOSE_SCENE] = "json", [CHOOSE_TRANSFER] = "vp.json",  [CHOOSE_TRANSFORM] = "tfm",
    [CHOOSE_MESH] = "stl",   [CHOOSE_MEASUREMENTS] = "json", [CHOOSE_PICTURE] = "png",
    [CHOOSE_MOVIE] = "mp4"};

static bool enter(chooser *self, const char *path)
{
    char real[PATH_MAX], folder[PATH_MAX];
    if (!realpath(path, real) || strlen(real) + 1 >= PATH_MAX)
        return false;
    snprintf(folder, sizeof folder, "%.*s/", PATH_MAX - 2, real[1] ? real : "");
    if (!listing_read(&self->held, folder, self->wanted < CHOOSE_SCENE))
        return false;
    memcpy(self->folder, folder, sizeof folder);
    self->remark = self->held.entry_count == MAX_LISTED_FILES
                       ? "Not all files are listed; any can be typed."
                       : NULL;
    return true;
}

void chooser_set_name(chooser *self, const char *name)
{
    snprintf(self->name, sizeof self->name, "%s", name);
    *self->questioned = *self->series = '\0';
    self->remark = NULL;
    self->visit++;
}

void chooser_set_series(chooser *self, const char *series)
{
    chooser_set_name(self, "");
    snprintf(self->series, sizeof self->series, "%s", series);
}

static void suggest_name(chooser *self)
{
    char name[64] = "", path[PATH_MAX];
    for (int number = 1; self->wanted >= CHOOSE_SCENE; number++) {
        snprintf(name, sizeof name, "opalray-%03d.%s", number, extensions[self->wanted]);
        if (!path_beside(self->folder, name, path) || access(path, F_OK) != 0)
            break;
    }
    const char *remark = self->remark;
    chooser_set_name(self, name);
    self->remark = remark;
}

void chooser_open(chooser *dialog, errand wanted)
{
    dialog->wanted = wanted;
    if (!enter(dialog, dialog->folder) && !enter(dialog, "."))
        enter(dialog, "/");
    suggest_name(dialog);
}

void chooser_close(chooser *self)
{
    self->wanted = CHOOSE_NOTHING;
    listing_release(&self->held);
}

static opr_status check_writing(errand wanted, const document *doc, const opr_export_params *movie,
                                const char *path, bool *replaces, opr_error *err)
{
    static const output_kind kinds[] = {[CHOOSE_SCENE] = OUTPUT_SCENE,
                                        [CHOOSE_TRANSFER] = OUTPUT_TRANSFER,
                                        [CHOOSE_TRANSFORM] = OUTPUT_TRANSFORM,
                                        [CHOOSE_MESH] = OUTPUT_MESH,
                                        [CHOOSE_MEASUREMENTS] = OUTPUT_MEASUREMENTS,
                                        [CHOOSE_PICTURE] = OUTPUT_PICTURE};
    if (wanted == CHOOSE_MOVIE)
        return export_check_files(doc, path, movie, document_frame_count(doc), replaces, err);
    output to = {kinds[wanted], .path = path, .doc = doc};
    const opr_status status = output_check(&to, replaces, err);
    output_release(&to);
    return status;
}

// A name may be absolute, or start with ~/ for the home folder.
static bool find_path(const chooser *self, char path[PATH_MAX])
{
    const char *home = getenv("HOME");
    if (home && strncmp(self->name, "~/", 2) == 0)
        return snprintf(path, PATH_MAX, "%s%s", home, self->name + 1) < PATH_MAX;
    return path_beside(self->folder, self->name, path);
}

errand chooser_accept(chooser *dialog, const document *doc, const opr_export_params *movie,
                      char path[PATH_MAX])
{
    const errand wanted = dialog->wanted;
    const bool writes = wanted >= CHOOSE_SCENE;
    *path = '\0';
    const bool fits = find_path(dialog, path) && strlen(path) + 16 < PATH_MAX;
    if (fits && *dialog->name && enter(dialog, path)) {
        suggest_name(dialog);
        return CHOOSE_NOTHING;
    }
    if (fits && writes && !strchr(last_component(path), '.'))
        snprintf(path + strlen(path), 16, ".%s", extensions[wanted]);
    bool replaces = false;
    if (!fits || (writes ? !*dialog->name : access(path, F_OK) != 0)) {
        dialog->remark = writes ? "That is no name for a file." : "There is no such file.";
    } else if (writes &&
               check_writing(wanted, doc, movie, path, &replaces, &dialog->refusal) != OPR_OK) {
        dialog->remark = dialog->refusal.message;
    } else if (replaces && strcmp(path, dialog->questioned) != 0) {
        dialog->remark = access(path, F_OK) == 0
                             ? "That file exists. Confirm once more to replace it."
                             : "Frames of that name exist. Confirm once more to replace them.";
        memcpy(dialog->questioned, path, strlen(path) + 1);
    } else {
        chooser_close(dialog);
        return wanted;
    }
    dialog->visit++;
    return CHOOSE_NOTHING;
}
