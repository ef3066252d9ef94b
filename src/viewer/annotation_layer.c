#include "viewer/annotation_layer.h"

#include "base/common.h"
#include "session/shader.h"

extern const char opr_shader_overlay_vert[], opr_shader_overlay_frag[];

static void show_image(void *user, const picture *image, int left, int bottom)
{
    const int *corner = user;
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, image->width, image->height, 0, GL_RGBA,
                 GL_UNSIGNED_BYTE, image->pixels);
    glViewport(corner[0] + left, corner[1] + bottom, image->width, image->height);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

opr_status annotation_layer_draw(annotation_layer *self, page on, int corner[2], opr_error *err)
{
    if (!self->program) {
        glGenTextures(1, &self->texture);
        glGenVertexArrays(1, &self->vertex_array);
        OPR_TRY(shader_build("", opr_shader_overlay_vert, opr_shader_overlay_frag, &self->program,
                             err));
    }
    glUseProgram(self->program);
    glBindVertexArray(self->vertex_array);
    glBindTexture(GL_TEXTURE_2D, self->texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    on.take = show_image;
    on.user = corner;
    const opr_status status = annotate(on, err);
    glDisable(GL_BLEND);
    return status;
}

void annotation_layer_release(annotation_layer *self)
{
    glDeleteProgram(self->program);
    glDeleteTextures(1, &self->texture);
    glDeleteVertexArrays(1, &self->vertex_array);
}
