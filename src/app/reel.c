#include "app/reel.h"

#include "app/frame_names.h"
#include "app/interrupt.h"
#include "app/paths.h"
#include "app/report.h"
#include "base/common.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

static reel_form form_of(const char *path)
{
    return is_mp4_name(path) ? REEL_MP4 : output_is_stream(path) ? REEL_STREAM : REEL_NUMBERED;
}

static output output_for(const char *path, const settings *run)
{
    return (output){is_mp4_name(path) ? OUTPUT_MP4 : OUTPUT_PICTURE, .path = path, .run = run};
}

// ---- Checking ----

static opr_status check_frame(output *to, const char *pattern, int number, bool *replaces,
                              opr_error *err)
{
    char name[PATH_MAX];
    frame_name(pattern, number, name);
    to->path = name;
    const opr_status status = output_check(to, replaces, err);
    to->path = pattern;
    return status;
}

// Players and ffmpeg would take the older frames for the end of the new movie. They may be all that
// is left of the older one, so it is for the user to delete them.
static opr_status fail_surplus(const char *pattern, int number, int length, opr_error *err)
{
    char name[PATH_MAX];
    frame_name(pattern, number, name);
    return OPR_FAIL(
        err, OPR_ERR_IO,
        "%s: is an older frame beyond this movie's %d, and would become its end; delete "
        "the older frames, or choose another name",
        name, length);
}

// Goes by the files that are there, since a movie may have a million frames.
static opr_status check_older_frames(output *to, const char *pattern, int length, bool *replaces,
                                     opr_error *err)
{
    const int *range = to->run->movie.range;
    char path[PATH_MAX];
    DIR *folder = path_beside(pattern, ".", path) ? opendir(path) : NULL;
    if (!folder)
        return OPR_OK;
    opr_status status = OPR_OK;
    int surplus = -1;
    for (const struct dirent *entry = NULL; status == OPR_OK && (entry = readdir(folder));) {
        const int number = frame_number(pattern, entry->d_name);
        if (number >= length)
            surplus = surplus < 0 || number < surplus ? number : surplus;
        else if (number >= range[0] && number <= range[1])
            status = check_frame(to, pattern, number, replaces, err);
    }
    closedir(folder);
    return status == OPR_OK && surplus >= 0 ? fail_surplus(pattern, surplus, length, err) : status;
}

opr_status reel_check(const char *path, const settings *run, int time_points, bool *replaces,
                      opr_error *err)
{
    const bool is_numbered = form_of(path) == REEL_NUMBERED;
    output to = output_for(path, run);
    opr_status status = is_numbered ? check_frame(&to, path, run->movie.range[0], replaces, err)
                                    : output_check(&to, replaces, err);
    if (status == OPR_OK && is_numbered)
        status =
            check_older_frames(&to, path, movie_length(&run->movie, time_points), replaces, err);
    output_release(&to);
    return status;
}

// ---- Writing ----

opr_status reel_open(reel *self, const char *path, const settings *run, const movie *plan,
                     const picture *shape, opr_error *err)
{
    *self = (reel){path, plan, form_of(path), .next = output_for(path, run)};
    OPR_TRY(reel_check(path, run, plan->time_points, NULL, err));
    const size_t files = self->form == REEL_NUMBERED ? (size_t)(plan->last - plan->first) + 1 : 1;
    self->drafts = calloc(files, sizeof *self->drafts);
    if (!self->drafts)
        return opr_fail_memory(err, files * sizeof *self->drafts, "the list of frames");
    if (self->form == REEL_NUMBERED)
        return OPR_OK;
    OPR_TRY(output_open(&self->next, &self->drafts[self->count++], err));
    return self->form == REEL_MP4
               ? ffmpeg_start(&self->encoder, self->drafts, shape, plan->given->per_second, err)
               : OPR_OK;
}

static opr_status add_numbered(reel *self, const void *png, size_t size, opr_error *err)
{
    char name[PATH_MAX];
    frame_name(self->path, self->plan->first + (int)self->count, name);
    opr_draft *draft = &self->drafts[self->count++];
    self->next.path = name;
    const opr_status status = output_open(&self->next, draft, err);
    self->next.path = self->path;
    OPR_TRY(status);
    OPR_TRY(opr_draft_append(draft, png, size, err));
    return opr_draft_close(draft, err);
}

opr_status reel_add(reel *self, const picture *frame, opr_error *err)
{
    if (self->form == REEL_MP4)
        return ffmpeg_add(&self->encoder, frame, err);
    void *png = NULL;
    size_t size = 0;
    if (opr_png_encode(frame->width, frame->height, frame->pixels, &png, &size, err) != OPR_OK)
        return blame_file(self->path, err);
    const opr_status status = self->form == REEL_STREAM
                                  ? opr_draft_append(self->drafts, png, size, err)
                                  : add_numbered(self, png, size, err);
    free(png);
    return status;
}

// With --frames, what follows may be another part of this movie or the end of an older one.
static void note_following_frames(const reel *self)
{
    char name[PATH_MAX];
    frame_name(self->path, self->plan->last + 1, name);
    if (self->form == REEL_NUMBERED && access(name, F_OK) == 0)
        say("%s and any frames after it are from an earlier run", name);
}

opr_status reel_finish(reel *self, opr_error *err)
{
    if (self->form == REEL_MP4)
        OPR_TRY(ffmpeg_finish(&self->encoder, err));
    OPR_TRY(check_interrupt(err));
    OPR_TRY(opr_drafts_commit(self->drafts, self->count, err));
    note_following_frames(self);
    return OPR_OK;
}

void reel_release(reel *self)
{
    ffmpeg_release(&self->encoder);
    while (self->count)
        opr_draft_release(&self->drafts[--self->count]);
    free(self->drafts);
    output_release(&self->next);
}
