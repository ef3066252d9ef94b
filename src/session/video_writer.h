// Where a movie's frames go: to ffmpeg for an MP4, to numbered PNGs, or as PNGs one after another
// to a stream. Files take their names together, and only when all of the movie is there.
//
// Frames are encoded in the background, several at a time, while the next are drawn.
#ifndef SESSION_VIDEO_WRITER_H
#define SESSION_VIDEO_WRITER_H

#include "document/output.h"
#include "session/errand.h"
#include "session/ffmpeg.h"

// Of a movie, counted from 0. The last may lie beyond its end.
typedef struct frame_span {
    int first, last;
} frame_span;

typedef enum video_form { VIDEO_MP4, VIDEO_NUMBERED, VIDEO_STREAM } video_form;

// A frame on its way out.
typedef struct pending_frame {
    errand work;
    struct video_writer *writer;
    picture frame;
    opr_draft *draft; // of a numbered one
    void *png;        // for a stream, until its turn comes
    size_t png_size;
} pending_frame;

typedef struct video_writer {
    const char *path;
    frame_span frames;
    video_form form;
    output next;
    opr_draft *drafts; // one for each numbered frame so far, or else one in all
    size_t count;
    ffmpeg encoder;
    pending_frame *pending; // a ring
    size_t ring_size, added;
} video_writer;

// Finds whether the document's movie may be written, as output_check() does for each of its files.
// `time_points` is that of the scene, or INT_MAX while that is unknown.
opr_status video_writer_check(const char *path, const document *doc, frame_span frames,
                              int time_points, bool *replaces, opr_error *err);

// The document is loaded, and the frames lie within its movie. Release it even on failure.
opr_status video_writer_open(video_writer *self, const char *path, const document *doc,
                             frame_span frames, opr_error *err);

// Takes the frame's pixels, and leaves others of the same size. It may report an earlier failure.
opr_status video_writer_add(video_writer *self, picture *frame, opr_error *err);

// The first waits for the encoder, and the second gives the files their names.
opr_status video_writer_finish(video_writer *self, opr_error *err);
opr_status video_writer_commit(video_writer *self, opr_error *err);

// Removes whatever was not committed.
void video_writer_release(video_writer *self);

#endif
