#include "session/video_writer.h"

#include "base/common.h"
#include "document/movie.h"
#include "document/paths.h"
#include "session/frame_names.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

static video_form form_of(const char *path)
{
    return is_mp4_name(path) ? VIDEO_MP4 : output_is_stream(path) ? VIDEO_STREAM : VIDEO_NUMBERED;
}

static output output_for(const char *path, const document *doc)
{
    return (output){is_mp4_name(path) ? OUTPUT_MP4 : OUTPUT_PICTURE, .path = path, .doc = doc};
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
static opr_status check_older_frames(output *to, const char *pattern, frame_span frames, int length,
                                     bool *replaces, opr_error *err)
{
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
        else if (number >= frames.first && number <= frames.last)
            status = check_frame(to, pattern, number, replaces, err);
    }
    closedir(folder);
    return status == OPR_OK && surplus >= 0 ? fail_surplus(pattern, surplus, length, err) : status;
}

opr_status video_writer_check(const char *path, const document *doc, frame_span frames,
                              int time_points, bool *replaces, opr_error *err)
{
    const bool is_numbered = form_of(path) == VIDEO_NUMBERED;
    output to = output_for(path, doc);
    opr_status status = is_numbered ? check_frame(&to, path, frames.first, replaces, err)
                                    : output_check(&to, replaces, err);
    if (status == OPR_OK && is_numbered)
        status = check_older_frames(&to, path, frames,
                                    movie_length(&doc->settings.movie, time_points), replaces, err);
    output_release(&to);
    return status;
}

// ---- Writing ----

// ffmpeg has threads of its own, and takes frames in order.
static size_t ring_size_for(video_form form, const picture *shape)
{
    const size_t most_bytes = 512 << 20, threads = (size_t)opr_thread_count();
    const size_t fitting = most_bytes / (4 * (size_t)shape->width * (size_t)shape->height);
    return form == VIDEO_MP4 || fitting < 1 ? 1 : fitting < threads ? fitting : threads;
}

opr_status video_writer_open(video_writer *self, const char *path, const document *doc,
                             frame_span frames, opr_error *err)
{
    *self = (video_writer){path, frames, form_of(path), .next = output_for(path, doc)};
    OPR_TRY(video_writer_check(path, doc, frames, document_frame_count(doc), NULL, err));
    const size_t files =
        self->form == VIDEO_NUMBERED ? (size_t)(frames.last - frames.first) + 1 : 1;
    self->drafts = calloc(files, sizeof *self->drafts);
    picture shape = {0};
    settings_size(&doc->settings, &shape.width, &shape.height);
    const size_t ring_size = ring_size_for(self->form, &shape);
    self->pending = calloc(ring_size, sizeof *self->pending);
    self->ring_size = self->pending ? ring_size : 0;
    if (!self->drafts || !self->pending)
        return opr_fail_memory(err, files * sizeof *self->drafts, "the list of frames");
    if (self->form == VIDEO_NUMBERED)
        return OPR_OK;
    OPR_TRY(output_open(&self->next, &self->drafts[self->count++], err));
    return self->form == VIDEO_MP4 ? ffmpeg_start(&self->encoder, self->drafts, &shape,
                                                  doc->settings.movie.per_second, err)
                                   : OPR_OK;
}

static opr_status open_numbered(video_writer *self, opr_draft **draft, opr_error *err)
{
    char name[PATH_MAX];
    frame_name(self->path, self->frames.first + (int)self->count, name);
    *draft = &self->drafts[self->count++];
    self->next.path = name;
    const opr_status status = output_open(&self->next, *draft, err);
    self->next.path = self->path;
    return status;
}

// This runs in the background.
static opr_status encode_frame(void *user, opr_error *err)
{
    pending_frame *self = user;
    const picture *frame = &self->frame;
    if (self->writer->form == VIDEO_MP4)
        return ffmpeg_add(&self->writer->encoder, frame, err);
    if (opr_png_encode(frame->width, frame->height, frame->pixels, &self->png, &self->png_size,
                       err) != OPR_OK)
        return blame_file(self->writer->path, err);
    if (!self->draft)
        return OPR_OK;
    OPR_TRY(opr_draft_append(self->draft, self->png, self->png_size, err));
    return opr_draft_close(self->draft, err);
}

static opr_status finish_frame(video_writer *self, pending_frame *one, opr_error *err)
{
    opr_status status = errand_finish(&one->work, err);
    if (status != OPR_OK && self->form == VIDEO_MP4)
        status = ffmpeg_explain(&self->encoder, err);
    if (status == OPR_OK && one->png && self->form == VIDEO_STREAM)
        status = opr_draft_append(self->drafts, one->png, one->png_size, err);
    free(one->png);
    one->png = NULL;
    return status;
}

opr_status video_writer_add(video_writer *self, picture *frame, opr_error *err)
{
    pending_frame *one = &self->pending[self->added++ % self->ring_size];
    OPR_TRY(finish_frame(self, one, err));
    if (!one->frame.pixels)
        OPR_TRY(picture_create(&one->frame, frame->width, frame->height, err));
    if (self->form == VIDEO_NUMBERED)
        OPR_TRY(open_numbered(self, &one->draft, err));
    const picture spare = one->frame;
    one->frame = *frame;
    *frame = spare;
    one->writer = self;
    errand_start(&one->work, encode_frame, one);
    return OPR_OK;
}

// After a part of a movie, what follows may be another part of this movie or the end of an older
// one.
static void note_following_frames(const video_writer *self)
{
    char name[PATH_MAX];
    frame_name(self->path, self->frames.last + 1, name);
    if (self->form == VIDEO_NUMBERED && access(name, F_OK) == 0)
        opr_note(&self->next.doc->context.log, "%s and any frames after it are from an earlier run",
                 name);
}

opr_status video_writer_finish(video_writer *self, opr_error *err)
{
    for (size_t i = 0; i < self->ring_size; i++)
        OPR_TRY(finish_frame(self, &self->pending[(self->added + i) % self->ring_size], err));
    return self->form == VIDEO_MP4 ? ffmpeg_finish(&self->encoder, err) : OPR_OK;
}

opr_status video_writer_commit(video_writer *self, opr_error *err)
{
    OPR_TRY(opr_drafts_commit(self->drafts, self->count, err));
    note_following_frames(self);
    return OPR_OK;
}

void video_writer_release(video_writer *self)
{
    ffmpeg_interrupt(&self->encoder);
    for (size_t i = 0; i < self->ring_size; i++) {
        errand_finish(&self->pending[i].work, NULL);
        picture_release(&self->pending[i].frame);
        free(self->pending[i].png);
    }
    free(self->pending);
    ffmpeg_release(&self->encoder);
    while (self->count)
        opr_draft_release(&self->drafts[--self->count]);
    free(self->drafts);
    output_release(&self->next);
}
