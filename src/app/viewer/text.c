#include "app/viewer/text.h"

#include "app/shader.h"
#include "base/common.h"

#include <math.h>
#include <stdlib.h>

extern const char opr_shader_text_vert[], opr_shader_text_frag[], overlay_font[];

enum { ATLAS_SIDE = 1024 };

static const float inks[][4] = {
    [INK_PLAIN] = {0.93F, 0.94F, 0.96F, 1},
    [INK_DIM] = {0.64F, 0.68F, 0.74F, 1},
    [INK_ACCENT] = {0.50F, 0.82F, 1.00F, 1},
    [INK_WARNING] = {1.00F, 0.76F, 0.35F, 1},
};
static const float panel_ink[4] = {0.02F, 0.025F, 0.035F, 0.78F};

opr_status text_create(text_painter *self, opr_error *err)
{
    glGenTextures(1, &self->atlas);
    glGenVertexArrays(1, &self->vertex_array);
    glGenBuffers(1, &self->buffer);
    glBindVertexArray(self->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, self->buffer);
    glBufferData(GL_ARRAY_BUFFER, sizeof self->vertices, NULL, GL_DYNAMIC_DRAW);
    shader_attribute(0, 4, sizeof(text_vertex), offsetof(text_vertex, x));
    shader_attribute(1, 4, sizeof(text_vertex), offsetof(text_vertex, ink));
    return shader_build("", opr_shader_text_vert, opr_shader_text_frag, &self->program, err);
}

void text_release(text_painter *self)
{
    glDeleteProgram(self->program);
    glDeleteTextures(1, &self->atlas);
    glDeleteVertexArrays(1, &self->vertex_array);
    glDeleteBuffers(1, &self->buffer);
}

void text_line(text_panel *panel, ink color, const char *format, ...)
{
    if (panel->count == TEXT_MAX_LINES)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(panel->lines[panel->count].text, TEXT_LINE_BYTES, format, arguments);
    va_end(arguments);
    panel->lines[panel->count++].color = color;
}

void text_begin(text_painter *self, int width, int height, float scale)
{
    self->quads = 0;
    self->width = self->right = width;
    self->left = 0;
    self->height = height;
    const float pixel_height = roundf(15 * fminf(fmaxf(scale, 1), 4));
    unsigned char *bitmap =
        pixel_height != self->pixel_height ? malloc((size_t)ATLAS_SIDE * ATLAS_SIDE) : NULL;
    if (!bitmap)
        return;
    self->pixel_height = pixel_height;
    stbtt_BakeFontBitmap((const unsigned char *)overlay_font, 0, pixel_height, bitmap, ATLAS_SIDE,
                         ATLAS_SIDE, TEXT_FIRST_GLYPH, TEXT_GLYPHS, self->glyphs);
    glBindTexture(GL_TEXTURE_2D, self->atlas);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, ATLAS_SIDE, ATLAS_SIDE, 0, GL_RED, GL_UNSIGNED_BYTE,
                 bitmap);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    free(bitmap);
}

static void add_quad(text_painter *self, stbtt_aligned_quad q, const float color[4])
{
    static const int corners[6] = {0, 1, 2, 2, 1, 3};
    if (self->quads == TEXT_MAX_QUADS)
        return;
    text_vertex *vertex = &self->vertices[6 * self->quads++];
    for (int i = 0; i < 6; i++, vertex++) {
        const bool right = corners[i] & 1, low = corners[i] & 2;
        *vertex = (text_vertex){right ? q.x1 : q.x0,
                                low ? q.y1 : q.y0,
                                right ? q.s1 : q.s0,
                                low ? q.t1 : q.t0,
                                {color[0], color[1], color[2], color[3]}};
    }
}

// Reads one character of UTF-8. Those outside the atlas become question marks.
static int next_glyph(const char **cursor)
{
    const unsigned char *bytes = (const unsigned char *)*cursor;
    size_t length = 1;
    while (bytes[0] >= 0xc0 && (bytes[length] & 0xc0) == 0x80)
        length++;
    *cursor += length;
    int code = bytes[0] < 0x80 ? bytes[0] : '?';
    if (length == 2)
        code = (bytes[0] & 0x1f) << 6 | (bytes[1] & 0x3f);
    code = code < TEXT_FIRST_GLYPH ? ' ' : code;
    return (code < TEXT_FIRST_GLYPH + TEXT_GLYPHS ? code : '?') - TEXT_FIRST_GLYPH;
}

// Where a row of at most `columns` characters ends: after a space, if it has to be cut.
static const char *end_of_row(const char *text, int columns, int *length)
{
    const char *end = text, *cut = NULL;
    int cut_length = 0;
    for (*length = 0; *end && *length < columns; ++*length)
        if (next_glyph(&end) == ' ' - TEXT_FIRST_GLYPH) {
            cut = end;
            cut_length = *length;
        }
    if (!*end || !cut)
        return end;
    *length = cut_length;
    return cut;
}

typedef struct layout {
    float left, top, advance, line_height;
    int max_columns;
    int columns, rows; // measured
} layout;

static void lay_out(text_painter *self, const text_panel *panel, layout *at, bool paint)
{
    at->rows = at->columns = 0;
    for (int i = 0; i < panel->count; i++) {
        const char *text = panel->lines[i].text;
        do {
            int length = 0;
            const char *end = end_of_row(text, at->max_columns, &length);
            for (int column = 0; paint && text < end; column++) {
                float x = at->left + (float)column * at->advance;
                float y = at->top + ((float)at->rows + 0.75F) * at->line_height;
                stbtt_aligned_quad quad;
                stbtt_GetBakedQuad(self->glyphs, ATLAS_SIDE, ATLAS_SIDE, next_glyph(&text), &x, &y,
                                   &quad, 1);
                add_quad(self, quad, inks[panel->lines[i].color]);
            }
            text = end;
            at->columns = length > at->columns ? length : at->columns;
            at->rows++;
        } while (*text);
    }
}

void text_add_panel(text_painter *self, const text_panel *panel, text_corner corner)
{
    if (!panel->count || self->pixel_height == 0)
        return;
    const float margin = roundf(self->pixel_height * 0.6F);
    layout at = {.advance = roundf(self->glyphs[0].xadvance),
                 .line_height = roundf(self->pixel_height * 1.15F)};
    at.max_columns = (int)fmaxf(((float)(self->right - self->left) - 4 * margin) / at.advance, 16);
    lay_out(self, panel, &at, false);

    const float width = (float)at.columns * at.advance, height = (float)at.rows * at.line_height;
    at.left = corner == TEXT_TOP_RIGHT ? (float)self->right - 2 * margin - width
                                       : (float)self->left + 2 * margin;
    at.top = corner == TEXT_BOTTOM_LEFT ? (float)self->height - 2 * margin - height : 2 * margin;
    add_quad(self,
             (stbtt_aligned_quad){at.left - margin, at.top - margin, -1, -1,
                                  at.left + width + margin, at.top + height + margin, -1, -1},
             panel_ink);
    lay_out(self, panel, &at, true);
}

void text_draw(text_painter *self)
{
    glUseProgram(self->program);
    glUniform2f(glGetUniformLocation(self->program, "screen"), (float)self->width,
                (float)self->height);
    glBindTexture(GL_TEXTURE_2D, self->atlas);
    glBindVertexArray(self->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, self->buffer);
    glBufferSubData(GL_ARRAY_BUFFER, 0, (GLsizeiptr)sizeof(text_vertex) * 6 * self->quads,
                    self->vertices);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glDrawArrays(GL_TRIANGLES, 0, 6 * self->quads);
    glDisable(GL_BLEND);
}
