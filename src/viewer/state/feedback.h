// What the window has to draw again, and the message that it shows.
#ifndef VIEWER_STATE_FEEDBACK_H
#define VIEWER_STATE_FEEDBACK_H

#include <opalray/base.h>

enum { MESSAGE_BYTES = 1100 };

typedef enum ink { INK_PLAIN, INK_DIM, INK_ACCENT, INK_WARNING } ink;

typedef struct feedback {
    bool picture_is_stale;
    bool overlay_is_stale; // only what is drawn over the picture is
    double overlay_due_ms; // when it will be, or 0
    char message[MESSAGE_BYTES];
    ink message_ink;
    double message_until_ms;
    opr_log terminal;
} feedback;

// Shows a line for a few seconds. A warning goes to the terminal too.
void feedback_tell(feedback *self, ink color, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void feedback_tell_saved(feedback *self, const char *path, opr_status status, const opr_error *err);

// Shows a failure, and returns whether there was none.
bool feedback_check(feedback *self, opr_status status, const opr_error *err);

// Shows the libraries' notes as warnings.
opr_log feedback_log(feedback *self);

// Copies a message of the document's, with its options spelled as on the command line.
void spell_options(const char *text, char out[MESSAGE_BYTES]);

#endif
