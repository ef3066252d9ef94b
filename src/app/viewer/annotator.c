#include "app/viewer/annotator.h"

#include "app/shader.h"
#include "base/common.h"

extern const char opr_shader_sheet_vert[], opr_shader_sheet_frag[];

static void show_sheet(void *user, const picture *sheet, int left, int bottom)
{
    left += *(const int *)user;
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, sheet->width, sheet->height, 0, GL_RGBA,
                 GL_UNSIGNED_BYTE, sheet->pixels);
    glViewport(left, bottom, sheet->width, sheet->height);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

opr_status annotator_draw(annotator *self, const shot *frame, int shift, opr_error *err)
{
    const view_settings *view = frame->view;
    if (!view->marker && !view->scale_bar && !view->legend && !view->time_label &&
        !view->rulers.count)
        return OPR_OK;
    if (!self->program) {
        glGenTextures(1, &self->texture);
        glGenVertexArrays(1, &self->vertex_array);
        OPR_TRY(
            shader_build("", opr_shader_sheet_vert, opr_shader_sheet_frag, &self->program, err));
    }
    glUseProgram(self->program);
    glBindVertexArray(self->vertex_array);
    glBindTexture(GL_TEXTURE_2D, self->texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    const opr_status status = annotate(frame, show_sheet, &shift, err);
    glDisable(GL_BLEND);
    glViewport(0, 0, frame->width, frame->height);
    return status;
}

void annotator_release(annotator *self)
{
    glDeleteProgram(self->program);
    glDeleteTextures(1, &self->texture);
    glDeleteVertexArrays(1, &self->vertex_array);
}
