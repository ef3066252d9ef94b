// Dear ImGui's lists of shapes.
#include "viewer/ui/ui.h"

#include <imgui.h>
#include <imgui_internal.h>

#include <cmath>

namespace
{

ImDrawList *shapes()
{
    return ImGui::GetCurrentWindowRead()->IsFallbackWindow ? ImGui::GetBackgroundDrawList()
                                                           : ImGui::GetWindowDrawList();
}

ImVec2 point(double x, double y)
{
    return {static_cast<float>(x), static_cast<float>(y)};
}

ImVec2 first_corner(ui_rect rect)
{
    return point(rect.left, rect.top);
}

ImVec2 last_corner(ui_rect rect)
{
    return point(rect.left + rect.width, rect.top + rect.height);
}

} // namespace

void ui_clip_begin(ui_rect rect)
{
    shapes()->PushClipRect(first_corner(rect), last_corner(rect), true);
}

void ui_clip_end(void)
{
    shapes()->PopClipRect();
}

void ui_paint_rect(ui_rect rect, ui_ink left, ui_ink right)
{
    shapes()->AddRectFilledMultiColor(first_corner(rect), last_corner(rect), left, right, right,
                                      left);
}

void ui_paint_line(const double from[2], const double to[2], double width, ui_ink color)
{
    shapes()->AddLine(point(from[0] - 0.5, from[1] - 0.5), point(to[0] - 0.5, to[1] - 0.5), color,
                      static_cast<float>(width));
}

void ui_paint_path(const double *points, int count, double width, ui_ink color)
{
    ImDrawList *list = shapes();
    for (int i = 0; i < count; i++)
        list->PathLineTo(point(points[2 * i], points[2 * i + 1]));
    list->PathStroke(color, 0, static_cast<float>(width));
}

void ui_paint_disc(const double centre[2], double radius, ui_ink color, ui_ink edge)
{
    const ImVec2 at = point(centre[0], centre[1]);
    shapes()->AddCircleFilled(at, static_cast<float>(radius), color, 12);
    shapes()->AddCircle(at, static_cast<float>(radius), edge, 12, ImGui::GetFontSize() / 12);
}

void ui_paint_text(double x, double top, double align, const char *text, ui_ink color)
{
    const double left = std::round(x - align * static_cast<double>(ImGui::CalcTextSize(text).x));
    shapes()->AddText(point(left + 1, std::round(top) + 1), UI_INK(0, 0, 0, 200), text);
    shapes()->AddText(point(left, std::round(top)), color, text);
}

void ui_paint_texture(ui_rect rect, unsigned texture)
{
    // A pointer in older releases, and a number in newer ones.
    const auto name = (ImTextureID) static_cast<uintptr_t>(texture);
    shapes()->AddImage(name, first_corner(rect), last_corner(rect), ImVec2(0, 1), ImVec2(1, 0));
}
