#include "viewer/panel/question.h"

#include "base/common.h"

// Over the middle of the picture, as far as the window has room.
static void begin_box(const window_layout *layout, const char *name, double top_share)
{
    const ui_rect area = free_area(layout);
    const double width = fmin(32 * ui_em(), layout->width);
    const double left = clamp(area.left + (area.width - width) / 2, 0, layout->width - width);
    ui_prompt_begin(name, floor(left), width, top_share);
}

static void explain(const saving *s)
{
    const char *path = s->edit->doc->file->path;
    char name[256];
    editor_name(s->edit, name, sizeof name);
    if (s->asking == ASK_UNSAVED) {
        ui_heading(s->pending == DEPART_TO_QUIT ? "Save before closing?" : "Save before opening?");
        ui_text("The scene of %s has unsaved edits.", name);
        if (path)
            ui_note("They would go to %s", path);
    } else if (s->asking == ASK_REPLACE) {
        ui_heading("Replace another scene?");
        ui_text("%s holds a scene that this window did not open. If you replace it, it is kept "
                "beside the new one as a backup.",
                path);
        if (s->pending)
            ui_note("Discard leaves that file as it is, and does not save this scene.");
    } else {
        ui_heading("The scene was not saved");
        ui_text("%s", s->failure.message);
    }
}

void panel_question(saving *s, const window_layout *layout)
{
    const bool may_replace = s->asking == ASK_REPLACE, may_discard = s->pending != DEPART_NOT;
    const char *save = s->asking == ASK_UNSAVED ? "Save" : "Save as";
    const char *const labels[] = {save, may_replace ? "Replace" : NULL,
                                  may_discard ? "Discard" : NULL, "Cancel"};
    static const answer answers[] = {ANSWER_SAVE, ANSWER_REPLACE, ANSWER_DISCARD, ANSWER_CANCEL};
    const answer *given = NULL;
    begin_box(layout, "Question", 0.4);
    explain(s);
    ui_row(2 + may_replace + may_discard);
    for (int i = 0; i < 4; i++)
        given = labels[i] && ui_button(labels[i]) ? &answers[i] : given;
    ui_note("Enter: %s.  %sEsc: Cancel.", save, may_discard ? "Ctrl+D: Discard.  " : "");
    ui_window_end();
    if (given)
        saving_answer(s, *given);
}

// The window works as usual meanwhile, since the user may have come for another scan.
void panel_recovery(file_tasks *files)
{
    begin_box(files->layout, "Recovery", 0.02);
    ui_heading("Restore unsaved edits?");
    ui_text("A window ended without saving its edits of %s.", files->rescue.description);
    ui_row(3);
    const bool restores = ui_button("Restore"), discards = ui_button("Discard");
    const bool postpones = ui_button("Later");
    ui_note("Ctrl+R: Restore.  Esc: Later.");
    ui_window_end();
    if (restores)
        files_restore(files);
    else if (discards || postpones)
        recovery_offer_next(&files->rescue, discards);
}
