#include "session/page.h"

#include "base/common.h"

const double axis_colors[3][4] = {{0.95, 0.35, 0.3, 1}, {0.3, 0.75, 0.35, 1}, {0.35, 0.6, 1, 1}};

void page_place(const page *self, picture *image, double across, double up)
{
    const int margin = page_margin(self);
    const int room = self->width - self->cropped[0] - self->cropped[1] - 2 * margin - image->width;
    self->take(self->user, image, self->cropped[0] + margin + (int)(across * room),
               margin + (int)(up * (self->height - 2 * margin - image->height)));
    picture_release(image);
}

// Copies a line, and returns the next or NULL.
static const char *take_line(const char *text, char line[MARK_TEXT_BYTES])
{
    const size_t length = strcspn(text, "\n");
    snprintf(line, MARK_TEXT_BYTES, "%.*s", (int)length, text);
    return text[length] ? text + length + 1 : NULL;
}

opr_status page_label(const page *self, const char *text, const double ink[4],
                      const double paper[4], picture *out, opr_error *err)
{
    const int pad = page_pixels(self, 0.25), pitch = page_pixels(self, 1.2);
    char line[MARK_TEXT_BYTES];
    double width = 0;
    int lines = 0;
    for (const char *rest = text; rest; lines++) {
        rest = take_line(rest, line);
        width = fmax(width, text_width(line, self->em));
    }
    OPR_TRY(picture_create(out, (int)width + 2 * pad, lines * pitch, err));
    draw_box(out, 0, 0, out->width, out->height, paper);
    for (const char *rest = text; rest; lines--) {
        rest = take_line(rest, line);
        draw_text(out, line, pad, (lines - 0.5) * pitch, self->em, ink);
    }
    return OPR_OK;
}

opr_status page_write(const page *self, const char *text, double across, double up, opr_error *err)
{
    picture image;
    OPR_TRY(page_label(self, text, self->ink, self->paper, &image, err));
    page_place(self, &image, across, up);
    return OPR_OK;
}

bool page_project(const page *self, const double point[3], double pixel[2])
{
    const bool is_ahead = camera_project(self->eye, point, pixel);
    pixel[0] = self->width / 2.0 + pixel[0] * self->height;
    pixel[1] = (0.5 + pixel[1]) * self->height;
    return is_ahead && isfinite(pixel[0] + pixel[1]);
}
