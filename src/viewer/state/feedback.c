#include "viewer/state/feedback.h"

#include "base/common.h"
#include "document/options.h"

void spell_options(const char *text, char out[MESSAGE_BYTES])
{
    options_respell(text, "--", option_named, out, MESSAGE_BYTES);
}

void feedback_tell(feedback *self, ink color, const char *format, ...)
{
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    spell_options(text, self->message);
    self->message_ink = color;
    self->message_until_ms = opr_now_ms() + (color == INK_WARNING ? 10000 : 2500);
    self->overlay_is_stale = true;
    if (color == INK_WARNING)
        opr_note(&self->terminal, "%s", self->message);
}

void feedback_tell_saved(feedback *self, const char *path, opr_status status, const opr_error *err)
{
    if (status == OPR_OK) {
        opr_note(&self->terminal, "saved %s", path);
        feedback_tell(self, INK_PLAIN, "Saved %s", path);
    } else {
        feedback_tell(self, INK_WARNING, "%s", err->message);
    }
}

// A failure that comes again with every frame is told once.
bool feedback_check(feedback *self, opr_status status, const opr_error *err)
{
    if (status == OPR_OK)
        return true;
    char text[MESSAGE_BYTES];
    spell_options(err->message, text);
    if (strcmp(text, self->message) != 0)
        feedback_tell(self, INK_WARNING, "%s", text);
    return false;
}

static void show_note(void *user, const char *message)
{
    feedback_tell(user, INK_WARNING, "%s", message);
}

opr_log feedback_log(feedback *self)
{
    return (opr_log){show_note, self};
}
