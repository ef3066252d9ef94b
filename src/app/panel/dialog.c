// The dialog for choosing a file.
#include "app/panel/panel.h"

// Returns whether to accept the name. A folder takes one click, and a file two.
static bool list(chooser *dialog)
{
    bool accepts = false;
    ui_part_begin(dialog->folder, -ui_rows_height(dialog->remark ? 4.2 : 2.6), true);
    for (int i = 0; i < dialog->entry_count; i++) {
        const char *name = dialog->entries[i];
        const bool is_chosen = strcmp(name, dialog->name) == 0;
        if (!ui_item(name, is_chosen, 0))
            continue;
        accepts = strchr(name, '/') ? !ui_was_double_click() : is_chosen && ui_was_double_click();
        if (!is_chosen)
            chooser_set_name(dialog, name);
    }
    ui_part_end();
    return accepts;
}

void panel_dialog(viewer *self)
{
    static const char *const titles[] = {NULL,
                                         "Open a volume or a scene",
                                         "Add a mesh, a volume or a transfer function",
                                         "Save the scene",
                                         "Save the transfer function",
                                         "Export a picture",
                                         "Export a movie"};
    static int visit_shown;
    chooser *dialog = &self->dialog;
    const double width = fmin(38 * ui_em(), self->width), height = fmin(30 * ui_em(), self->height);
    ui_window_begin("Dialog",
                    (ui_rect){floor((self->width - width) / 2), floor((self->height - height) / 2),
                              width, height},
                    true);
    ui_heading(titles[dialog->wanted]);
    ui_note("%s", dialog->folder);
    bool accepts = list(dialog);

    // The field keeps a copy of its text while it has the focus, so each name gets a new one.
    ui_push_number(dialog->visit);
    if (visit_shown != dialog->visit)
        ui_focus_next();
    accepts |= ui_line("Name", dialog->name, sizeof dialog->name, 0, false);
    ui_pop_number();
    visit_shown = dialog->visit;
    const bool writes = dialog->wanted >= CHOOSE_SCENE;
    if (dialog->remark)
        ui_text("%s", dialog->remark);
    else
        ui_note("%s", writes ? "A name may be a whole path."
                             : "For a series of files, go into their folder and open that.");
    ui_row(2);
    const bool cancels = ui_button("Cancel");
    accepts |= ui_button(writes ? "Write" : *dialog->name ? "Open it" : "Open this folder");
    ui_window_end();
    if (cancels)
        chooser_cancel(self);
    else if (accepts)
        chooser_accept(self);
}
