// The on-screen display changes with every frame, while the panel is often only copied from the
// last. So a text box is a draw list of its own, which needs no frame of Dear ImGui's to be built.
#include "viewer/ui/ui.h"

#include <backends/imgui_impl_opengl3.h>
#include <imgui.h>
#include <imgui_internal.h>

#include <cfloat>
#include <cmath>

namespace
{

void render(ImDrawList *list, ImVec2 screen)
{
    ImDrawData data;
    data.Valid = true;
    data.DisplaySize = screen;
    data.FramebufferScale = ImVec2(1, 1);
#if IMGUI_VERSION_NUM < 18980
    data.CmdLists = &list;
    data.CmdListsCount = 1;
    data.TotalVtxCount = list->VtxBuffer.Size;
    data.TotalIdxCount = list->IdxBuffer.Size;
#else
    data.AddDrawList(list);
#endif
    ImGui_ImplOpenGL3_RenderDrawData(&data);
}

} // namespace

void ui_draw_text_box(const ui_text_line *lines, int count, ui_placement where)
{
    if (!count)
        return;
    ui_set_scale(where.scale);
    ImFontAtlas *atlas = ImGui::GetIO().Fonts;
    ImFont *font = atlas->Fonts[1];
    const float em = font->FontSize, margin = std::round(0.6F * em), gap = std::round(0.15F * em);
    const float wrap = std::fmax(static_cast<float>(where.area.width) - 4 * margin, 8 * em);
    ImVec2 size(0, -gap);
    for (int i = 0; i < count; i++) {
        const ImVec2 one = font->CalcTextSizeA(em, FLT_MAX, wrap, lines[i].text);
        size = ImVec2(std::fmax(size.x, one.x), size.y + one.y + gap);
    }
    const ui_rect area = where.area;
    ImVec2 at(std::round(static_cast<float>(area.left + 2 * margin +
                                            where.across * (area.width - 4 * margin - size.x))),
              std::round(static_cast<float>(area.top + 2 * margin +
                                            where.down * (area.height - 4 * margin - size.y))));

    const ImVec2 screen(static_cast<float>(where.width), static_cast<float>(where.height));
    ImDrawListSharedData shared;
    shared.TexUvWhitePixel = atlas->TexUvWhitePixel;
    ImDrawList list(&shared);
    list._ResetForNewFrame();
    list.PushTextureID(atlas->TexID);
    list.PushClipRect(ImVec2(0, 0), screen);
    list.AddRectFilled(ImVec2(at.x - margin, at.y - margin),
                       ImVec2(at.x + size.x + margin, at.y + size.y + margin),
                       UI_INK(5, 6, 9, 199));
    for (int i = 0; i < count; i++) {
        list.AddText(font, em, at, lines[i].color, lines[i].text, nullptr, wrap);
        at.y += font->CalcTextSizeA(em, FLT_MAX, wrap, lines[i].text).y + gap;
    }
    render(&list, screen);
}
