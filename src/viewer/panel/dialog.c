#include "viewer/panel/dialog.h"

#include "base/common.h"

// Returns whether to accept the name. A folder takes one click, and a file two.
static bool list(chooser *dialog)
{
    bool accepts = false;
    ui_part_begin(dialog->folder, -ui_rows_height(dialog->remark ? 4.2 : 2.6), true);
    for (size_t i = 0; i < dialog->held.series.count; i++) {
        const offer *series = &dialog->held.series.items[i];
        const bool is_chosen = strcmp(series->name, dialog->series) == 0;
        ui_push_number((int)i);
        if (ui_item(series->title, is_chosen, 0)) {
            accepts = is_chosen && ui_was_double_click();
            chooser_set_series(dialog, series->name);
        }
        ui_pop_number();
    }
    for (int i = 0; i < dialog->held.entry_count; i++) {
        const char *name = dialog->held.entries[i];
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

void panel_dialog(file_tasks *files)
{
    static const char *const titles[] = {NULL,
                                         "Open a volume or a scene",
                                         "Add a mesh, a volume or a transfer function",
                                         "Attach a segmentation or an atlas",
                                         "Save the scene",
                                         "Save the transfer function",
                                         "Save the mesh's transform",
                                         "Save the mesh as placed",
                                         "Save the measurements",
                                         "Export a picture",
                                         "Export a movie"};
    const window_layout *layout = files->layout;
    chooser *dialog = &files->dialog;
    const double width = fmin(38 * ui_em(), layout->width),
                 height = fmin(30 * ui_em(), layout->height);
    ui_window_begin("Dialog",
                    (ui_rect){floor((layout->width - width) / 2),
                              floor((layout->height - height) / 2), width, height},
                    true);
    ui_heading(titles[dialog->wanted]);
    ui_note("%s", dialog->folder);
    bool accepts = list(dialog);

    // The field keeps a copy of its text while it has the focus, so each name gets a new one.
    ui_push_number(dialog->visit);
    if (dialog->visit_shown != dialog->visit)
        ui_focus_next();
    accepts |= ui_line("Name", dialog->name, sizeof dialog->name, 0, false);
    ui_pop_number();
    dialog->visit_shown = dialog->visit;
    const bool writes = dialog->wanted >= CHOOSE_SCENE;
    if (dialog->remark)
        ui_text("%s", dialog->remark);
    else
        ui_note("%s", writes ? "A name may be a whole path."
                             : "For a series of files, go into their folder and open that.");
    ui_row(2);
    const bool cancels = ui_button("Cancel");
    accepts |= ui_button(writes                             ? "Write"
                         : *dialog->name || *dialog->series ? "Open it"
                                                            : "Open this folder");
    ui_window_end();
    if (cancels)
        files_cancel_dialog(files);
    else if (accepts)
        files_accept_dialog(files);
}
