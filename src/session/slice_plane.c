#include "session/slice_plane.h"

#include "base/common.h"
#include "document/slicing.h"
#include "session/shader.h"
#include "session/slice_picture.h"

extern const char opr_shader_plane_vert[], opr_shader_plane_frag[];

enum { SIDE = 1024 };

static opr_status paint_texture(const slice_plane *self, const document *doc,
                                slice_progress *progress, opr_error *err)
{
    picture image;
    OPR_TRY(picture_create(&image, SIDE, SIDE, err));
    const opr_status status =
        slice_picture(&(slice_request){doc, &self->view, 3, true, progress}, &image, err);
    glBindTexture(GL_TEXTURE_2D, self->texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, SIDE, SIDE, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 image.pixels);
    picture_release(&image);
    return status;
}

opr_status slice_plane_update(slice_plane *self, const document *doc, unsigned revision,
                              bool is_preview, opr_error *err)
{
    const int axis = layout_axis(doc->settings.slices.plane);
    self->is_shown = false;
    if (axis == PANE_3D || !doc->volume_count)
        return OPR_OK;
    if (!self->program) {
        OPR_TRY(
            shader_build("", opr_shader_plane_vert, opr_shader_plane_frag, &self->program, err));
        glGenTextures(1, &self->texture);
        glGenVertexArrays(1, &self->vertex_array);
    }
    const camera view = slice_camera_of_whole(doc, axis, 1);
    if (!revision || revision != self->revision || !slice_views_agree(&view, &self->view)) {
        self->view = view;
        self->revision = 0;
        slice_progress progress = {0};
        OPR_TRY(paint_texture(self, doc, is_preview ? &progress : NULL, err));
        self->revision = progress.pending ? 0 : revision;
    }
    self->is_shown = true;
    return OPR_OK;
}

void slice_plane_draw(const slice_plane *self, const geometry_pass *pass)
{
    if (!self->is_shown)
        return;
    const camera *view = &self->view;
    opr_matrix square = OPR_IDENTITY;
    for (int i = 0; i < 3; i++) {
        square.m[i] = view->right[i] * view->ortho_height;
        square.m[4 + i] = view->up[i] * view->ortho_height;
        square.m[12 + i] = view->target[i];
    }
    mat4 to_eye;
    geometry_to_eye(pass, square, to_eye);
    glUseProgram(self->program);
    glUniformMatrix4fv(glGetUniformLocation(self->program, "to_eye"), 1, GL_FALSE, to_eye[0]);
    glUniformMatrix4fv(glGetUniformLocation(self->program, "projection"), 1, GL_FALSE,
                       pass->projection[0]);
    glBindTexture(GL_TEXTURE_2D, self->texture);
    glBindVertexArray(self->vertex_array);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

void slice_plane_release(slice_plane *self)
{
    glDeleteProgram(self->program);
    glDeleteTextures(1, &self->texture);
    glDeleteVertexArrays(1, &self->vertex_array);
}
