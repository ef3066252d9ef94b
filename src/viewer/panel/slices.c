#include "viewer/panel/slices.h"

#include "base/common.h"
#include "session/composition.h"

void slices_release(slices *self)
{
    for (size_t i = 0; i < OPR_COUNT(self->textures); i++) {
        glDeleteTextures(1, &self->textures[i].name);
        picture_release(&self->textures[i].bare);
        picture_release(&self->textures[i].annotated);
    }
}

// One that has stopped getting better needs more than its volume can keep, or cannot be read.
static double due_ms(const struct slice_texture *kept)
{
    const double poll_ms = 60, patience_ms = 30000;
    return kept->progress.pending && kept->painted_ms < kept->improved_ms + patience_ms
               ? kept->painted_ms + poll_ms
               : INFINITY;
}

static opr_status paint(struct slice_texture *kept, const page *on, bool is_new, opr_error *err)
{
    if (is_new)
        kept->progress = (slice_progress){0};
    const int before = kept->progress.pending;
    const opr_status status = slice_page_paint(on, &kept->bare, &kept->progress, err);
    kept->painted_ms = opr_now_ms();
    if (is_new || kept->progress.pending < before)
        kept->improved_ms = kept->painted_ms;
    return status;
}

// While the cursor moves within a slice, only its annotations change.
static opr_status refresh(struct slice_texture *kept, editor *edit, double em, const pane *slice,
                          opr_error *err)
{
    const int width = (int)slice->frame.width, height = (int)slice->frame.height;
    double cursor[3];
    slices_cursor(edit->doc, cursor);
    const bool is_same = kept->annotated.width == width && kept->annotated.height == height &&
                         kept->revision == edit->revision && kept->em == em &&
                         slice_views_agree(&kept->eye, &slice->eye);
    const bool repaints = !is_same || due_ms(kept) <= opr_now_ms();
    if (!kept->name || (!repaints && distance_between(cursor, kept->cursor) == 0))
        return OPR_OK;
    kept->revision = edit->revision;
    kept->eye = slice->eye;
    kept->em = em;
    memcpy(kept->cursor, cursor, sizeof cursor);
    OPR_TRY(picture_fit(&kept->bare, width, height, err));
    OPR_TRY(picture_fit(&kept->annotated, width, height, err));
    page on = slice_page(edit->doc, slice->axis, &slice->eye, em, editor_captions(edit));
    if (repaints)
        OPR_TRY(paint(kept, &on, !is_same, err));
    on.is_refining = kept->progress.pending > 0;
    memcpy(kept->annotated.pixels, kept->bare.pixels, 4 * (size_t)width * (size_t)height);
    OPR_TRY(annotate_picture(on, &kept->annotated, err));
    glBindTexture(GL_TEXTURE_2D, kept->name);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 kept->annotated.pixels);
    return OPR_OK;
}

void slices_refresh(slices *self, editor *edit, const window_layout *layout)
{
    pane all[MAX_PANES];
    opr_error err;
    for (int i = panes_list(layout, all) - 1; i >= 0 && all[i].axis != PANE_3D; i--)
        feedback_check(
            edit->out,
            refresh(&self->textures[all[i].axis], edit, picture_em(layout), &all[i], &err), &err);
}

double slices_due_ms(const slices *self, const window_layout *layout)
{
    pane all[MAX_PANES];
    double first = INFINITY;
    for (int i = panes_list(layout, all) - 1; i >= 0 && all[i].axis != PANE_3D; i--)
        first = fmin(first, due_ms(&self->textures[all[i].axis]));
    return first;
}

void slice_paint(slices *self, const window_layout *layout, const pane *slice)
{
    GLuint *texture = &self->textures[slice->axis].name;
    if (!*texture)
        glGenTextures(1, texture);
    ui_paint_texture(slice->frame, *texture);
    if (ui_placed) {
        ui_placed((const char *[]){"Sagittal", "Coronal", "Axial"}[slice->axis], slice->frame);
        ui_placed("Slice title", slice_title(layout, slice));
    }
}
