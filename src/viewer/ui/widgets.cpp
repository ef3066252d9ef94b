// Dear ImGui's widgets, laid out one way.
#include "viewer/ui/ui.h"

#include <imgui.h>
#include <imgui_internal.h>

#include <cmath>
#include <cstdarg>

namespace
{

const float label_ems = 5.4F;
int row_left; // widgets, of ui_row()
bool row_begun;

// Ends a widget. Its label is its name, without the ## that hides it.
bool placed(const char *label, bool result)
{
    const ImVec2 corner = ImGui::GetItemRectMin(), size = ImGui::GetItemRectSize();
    if (ui_placed && ImGui::IsItemVisible())
        ui_placed(label, {corner.x, corner.y, size.x, size.y});
    return result;
}

// Starts a button or a check box, and gives its width.
float next_in_row()
{
    static float width, x;
    const float gap = ImGui::GetStyle().ItemSpacing.x;
    if (!row_left)
        return 0;
    if (row_begun) {
        ImGui::SameLine();
        ImGui::SetCursorPosX(std::round(x += width + gap));
    } else {
        width = (ImGui::GetContentRegionAvail().x + gap) / static_cast<float>(row_left) - gap;
        x = ImGui::GetCursorPosX();
    }
    row_begun = --row_left > 0;
    return std::round(x + width) - std::round(x);
}

// For as long as it lives, a nameless widget fills the line and is known by this label.
struct field {
    explicit field(const char *label)
    {
        ui_label(label);
        ImGui::SetNextItemWidth(-FLT_MIN);
        ImGui::PushID(label);
    }
    ~field()
    {
        ImGui::PopID();
    }
    field(const field &) = delete;
    field &operator=(const field &) = delete;
};

} // namespace

void ui_window_begin(const char *name, ui_rect rect, bool is_dialog)
{
    ImGui::SetNextWindowPos(ImVec2(static_cast<float>(rect.left), static_cast<float>(rect.top)));
    ImGui::SetNextWindowSize(
        ImVec2(static_cast<float>(rect.width), static_cast<float>(rect.height)));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, is_dialog ? 1 : 0);
    ImGui::Begin(name, nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoNav |
                     (is_dialog ? 0 : ImGuiWindowFlags_NoBringToFrontOnFocus));
    ImGui::PopStyleVar();
}

void ui_prompt_begin(const char *name, double left, double width, double top_share)
{
    const float share = static_cast<float>(top_share), across = static_cast<float>(width);
    ImGui::SetNextWindowPos(ImVec2(static_cast<float>(left), share * ImGui::GetIO().DisplaySize.y),
                            ImGuiCond_Always, ImVec2(0, share));
    ImGui::SetNextWindowSize(ImVec2(across, 0));
    ImGui::Begin(name, nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoNav);
}

void ui_window_end(void)
{
    ImGui::End();
}

void ui_part_begin(const char *name, double height, bool framed)
{
    ImGui::BeginChild(name, ImVec2(0, static_cast<float>(height)), framed);
}

void ui_part_end(void)
{
    ImGui::EndChild();
}

double ui_rows_height(double rows)
{
    const ImGuiStyle &style = ImGui::GetStyle();
    return std::ceil(rows * ImGui::GetFrameHeightWithSpacing() - style.ItemSpacing.y +
                     2 * style.WindowPadding.y);
}

void ui_push_number(int number)
{
    ImGui::PushID(number);
}

void ui_pop_number(void)
{
    ImGui::PopID();
}

void ui_disable_begin(bool disabled)
{
    ImGui::BeginDisabled(disabled);
}

void ui_disable_end(void)
{
    ImGui::EndDisabled();
}

void ui_heading(const char *text)
{
    ImGui::Spacing();
    ImGui::TextColored(ImGui::GetStyleColorVec4(ImGuiCol_CheckMark), "%s", text);
}

void ui_text(const char *format, ...) // NOLINT(cert-dcl50-cpp): it is for C
{
    va_list arguments;
    va_start(arguments, format);
    ImGui::TextWrappedV(format, arguments);
    va_end(arguments);
}

void ui_note(const char *format, ...) // NOLINT(cert-dcl50-cpp)
{
    va_list arguments;
    va_start(arguments, format);
    ImGui::PushStyleColor(ImGuiCol_Text, ImGui::GetStyleColorVec4(ImGuiCol_TextDisabled));
    ImGui::TextWrappedV(format, arguments);
    ImGui::PopStyleColor();
    va_end(arguments);
}

void ui_tip(const char *text)
{
    if (!ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled) || ImGui::IsItemActive())
        return;
    const ImGuiWindow *window =
        ImGui::GetCurrentWindow()->RootWindow; // beside it, it hides nothing
    ImGui::SetNextWindowPos(ImVec2(window->Pos.x + window->Size.x + 4, ImGui::GetItemRectMin().y));
    ImGui::BeginTooltip();
    ImGui::PushTextWrapPos(24 * ImGui::GetFontSize());
    ImGui::TextUnformatted(text);
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
}

void ui_same_line(void)
{
    ImGui::SameLine();
}

void ui_progress(double share, const char *text)
{
    ImGui::ProgressBar(static_cast<float>(share), ImVec2(-FLT_MIN, 0), text);
}

void ui_row(int count)
{
    row_left = count;
    row_begun = false;
}

bool ui_button(const char *label)
{
    const float width = next_in_row();
    const ImVec2 padding = ImGui::GetStyle().FramePadding;
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, ImVec2(width > 0 ? 0 : padding.x, padding.y));
    const bool pressed = ImGui::Button(label, ImVec2(width, 0));
    ImGui::PopStyleVar();
    return placed(label, pressed);
}

bool ui_toggle(const char *label, bool is_on)
{
    ImGui::PushStyleColor(ImGuiCol_Button,
                          ImGui::GetStyleColorVec4(is_on ? ImGuiCol_Header : ImGuiCol_FrameBg));
    ImGui::PushStyleColor(
        ImGuiCol_ButtonHovered,
        ImGui::GetStyleColorVec4(is_on ? ImGuiCol_Header : ImGuiCol_ButtonHovered));
    const bool pressed = ui_button(label);
    ImGui::PopStyleColor(2);
    return pressed;
}

bool ui_check(const char *label, bool *value)
{
    next_in_row();
    return placed(label, ImGui::Checkbox(label, value));
}

bool ui_box(const char *label, bool *value)
{
    ImGui::PushID(label);
    const bool changed = ImGui::Checkbox("##", value);
    ImGui::PopID();
    return placed(label, changed);
}

bool ui_swatch(const char *label, double rgb[3])
{
    float edited[3] = {static_cast<float>(rgb[0]), static_cast<float>(rgb[1]),
                       static_cast<float>(rgb[2])};
    const bool changed = ImGui::ColorEdit3(
        label, edited,
        ImGuiColorEditFlags_NoInputs | ImGuiColorEditFlags_NoLabel | ImGuiColorEditFlags_NoOptions |
            ImGuiColorEditFlags_NoTooltip | ImGuiColorEditFlags_NoDragDrop);
    for (int i = 0; i < 3 && changed; i++)
        rgb[i] = std::round(static_cast<double>(ImSaturate(edited[i])) * 1000) / 1000;
    return placed(label, changed);
}

void ui_swatch_shown(const double rgb[3])
{
    ImGui::ColorButton("##",
                       ImVec4(static_cast<float>(rgb[0]), static_cast<float>(rgb[1]),
                              static_cast<float>(rgb[2]), 1),
                       ImGuiColorEditFlags_NoTooltip | ImGuiColorEditFlags_NoDragDrop);
}

bool ui_item(const char *text, bool is_chosen, double spare)
{
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImVec2 size(ImGui::GetContentRegionAvail().x - static_cast<float>(spare),
                      spare > 0 ? ImGui::GetFrameHeight() : ImGui::GetFontSize());
    ImGui::GetCurrentWindow()->DC.CurrLineTextBaseOffset = 0; // it is as high as the line
    ImGui::PushID(text);
    const bool pressed =
        ImGui::Selectable("##", is_chosen, ImGuiSelectableFlags_AllowDoubleClick, size);
    ImGui::PopID();
    const ImVec4 limits(corner.x, corner.y, corner.x + size.x, corner.y + size.y);
    if (ImGui::IsItemVisible())
        ImGui::GetWindowDrawList()->AddText(
            nullptr, 0, ImVec2(corner.x + 2, corner.y + (size.y - ImGui::GetFontSize()) / 2),
            ImGui::GetColorU32(ImGuiCol_Text), text, nullptr, 0, &limits);
    return placed(text, pressed);
}

bool ui_cross(const char *label)
{
    const float side = ImGui::GetFrameHeight();
    ImGui::SameLine(ImGui::GetContentRegionMax().x - side);
    ImGui::PushID(label);
    const bool pressed = ImGui::Button("\u00d7", ImVec2(side, side));
    ImGui::PopID();
    ui_tip(label);
    return placed(label, pressed);
}

bool ui_was_double_click(void)
{
    return ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
}

void ui_label(const char *label)
{
    const float start = ImGui::GetCursorPosX() + label_ems * ImGui::GetFontSize();
    ImGui::AlignTextToFramePadding();
    ImGui::TextUnformatted(label);
    ImGui::SameLine();
    ImGui::SetCursorPosX(std::round(start));
}

bool ui_numbers(const char *label, double *values, int count, double per_pixel, const char *format)
{
    const field line(label);
    return placed(label,
                  ImGui::DragScalarN("##", ImGuiDataType_Double, values, count,
                                     static_cast<float>(per_pixel), nullptr, nullptr, format));
}

bool ui_integers(const char *label, int *values, int count, int low, int high)
{
    const field line(label);
    return placed(label, ImGui::DragScalarN("##", ImGuiDataType_S32, values, count, 1, &low, &high,
                                            "%d", ImGuiSliderFlags_AlwaysClamp));
}

bool ui_slider(const char *label, double *value, double low, double high, bool logarithmic)
{
    const field line(label);
    return placed(label, ImGui::SliderScalar("##", ImGuiDataType_Double, value, &low, &high, "%.2f",
                                             ImGuiSliderFlags_AlwaysClamp |
                                                 (logarithmic ? ImGuiSliderFlags_Logarithmic : 0)));
}

bool ui_whole_slider(const char *label, int *value, int low, int high)
{
    const field line(label);
    return placed(label,
                  ImGui::SliderInt("##", value, low, high, "%d", ImGuiSliderFlags_AlwaysClamp));
}

bool ui_line(const char *label, char *text, size_t size, double width, bool as_typed)
{
    const field line(label);
    if (width > 0)
        ImGui::SetNextItemWidth(static_cast<float>(width));
    return placed(label,
                  ImGui::InputText("##", text, size,
                                   ImGuiInputTextFlags_AutoSelectAll |
                                       (as_typed ? 0 : ImGuiInputTextFlags_EnterReturnsTrue)));
}

void ui_focus_next(void)
{
    ImGui::SetKeyboardFocusHere();
}

bool ui_menu_begin(const char *label, const char *chosen)
{
    ui_label(label);
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    if (ui_placed)
        ui_placed(label,
                  {corner.x, corner.y, ImGui::GetContentRegionAvail().x, ImGui::GetFrameHeight()});
    ImGui::SetNextItemWidth(-FLT_MIN);
    ImGui::PushID(label);
    if (ImGui::BeginCombo("##", chosen, ImGuiComboFlags_HeightLargest))
        return true;
    ImGui::PopID();
    return false;
}

void ui_menu_end(void)
{
    ImGui::EndCombo();
    ImGui::PopID();
}

ui_area ui_make_area(const char *label, double height)
{
    const ImGuiIO &io = ImGui::GetIO();
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImVec2 size(ImMax(ImGui::GetContentRegionAvail().x, 1.F), static_cast<float>(height));
    placed(label, ImGui::InvisibleButton(label, size));
    const bool hovered = ImGui::IsItemHovered();
    return {{corner.x, corner.y, size.x, size.y},
            {io.MousePos.x, io.MousePos.y},
            hovered && io.KeyCtrl ? io.MouseWheel : 0,
            hovered,
            ImGui::IsItemActivated(),
            ImGui::IsItemActive(),
            ImGui::IsItemClicked(ImGuiMouseButton_Right)};
}
