// Dear ImGui's context: its input, font and colours.
#include "viewer/ui/ui.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <backends/imgui_impl_opengl3.h>
#include <imgui.h>
#include <imgui_internal.h>

#include <cmath>

extern "C" const char panel_font[], opr_monospaced_font[];
extern "C" const size_t panel_font_size, opr_monospaced_font_size;

void (*ui_placed)(const char *label, ui_rect rect);

namespace
{

float font_scale;
double last_ms;

// Those that editing text needs.
const int keys[][2] = {{ImGuiKey_Tab, GLFW_KEY_TAB},
                       {ImGuiKey_LeftArrow, GLFW_KEY_LEFT},
                       {ImGuiKey_RightArrow, GLFW_KEY_RIGHT},
                       {ImGuiKey_Home, GLFW_KEY_HOME},
                       {ImGuiKey_End, GLFW_KEY_END},
                       {ImGuiKey_Delete, GLFW_KEY_DELETE},
                       {ImGuiKey_Backspace, GLFW_KEY_BACKSPACE},
                       {ImGuiKey_Enter, GLFW_KEY_ENTER},
                       {ImGuiKey_Escape, GLFW_KEY_ESCAPE},
                       {ImGuiKey_A, GLFW_KEY_A},
                       {ImGuiKey_C, GLFW_KEY_C},
                       {ImGuiKey_V, GLFW_KEY_V},
                       {ImGuiKey_X, GLFW_KEY_X},
                       {ImGuiKey_Z, GLFW_KEY_Z}};

void choose_colors(ImVec4 *colors)
{
    const ImVec4 ground(0.105F, 0.115F, 0.135F, 1), field(0.17F, 0.185F, 0.215F, 1);
    const ImVec4 button(0.215F, 0.235F, 0.275F, 1), hovered(0.28F, 0.315F, 0.38F, 1);
    const ImVec4 accent(0.17F, 0.42F, 0.68F, 1), bright(0.42F, 0.7F, 0.98F, 1);
    colors[ImGuiCol_Text] = ImVec4(0.9F, 0.91F, 0.93F, 1);
    colors[ImGuiCol_TextDisabled] = ImVec4(0.6F, 0.63F, 0.68F, 1);
    colors[ImGuiCol_WindowBg] = ground;
    colors[ImGuiCol_PopupBg] = ImVec4(0.13F, 0.145F, 0.17F, 1);
    colors[ImGuiCol_Border] = colors[ImGuiCol_Separator] = button;
    colors[ImGuiCol_FrameBg] = field;
    colors[ImGuiCol_Button] = button;
    colors[ImGuiCol_FrameBgHovered] = colors[ImGuiCol_FrameBgActive] = hovered;
    colors[ImGuiCol_ButtonHovered] = colors[ImGuiCol_HeaderHovered] = hovered;
    colors[ImGuiCol_ButtonActive] = colors[ImGuiCol_HeaderActive] = accent;
    colors[ImGuiCol_Header] = colors[ImGuiCol_PlotHistogram] = accent;
    colors[ImGuiCol_SliderGrab] = colors[ImGuiCol_SliderGrabActive] = accent;
    colors[ImGuiCol_CheckMark] = bright;
    colors[ImGuiCol_ScrollbarBg] = ground;
}

// The fonts are drawn anew at the monitor's scale, so that they are never stretched. The second is
// the text boxes'.
void rescale(float scale)
{
    static const ImWchar ranges[] = {0x20, 0x17f, 0x370, 0x4ff, 0}; // Latin, Greek and Cyrillic
    font_scale = scale;
    ImGuiStyle &style = ImGui::GetStyle() = ImGuiStyle();
    choose_colors(style.Colors);
    style.WindowPadding = ImVec2(10, 8);
    style.FramePadding = ImVec2(5, 3);
    style.ItemSpacing = ImVec2(5, 5);
    style.FrameRounding = style.GrabRounding = style.ChildRounding = style.PopupRounding = 3;
    style.ScrollbarSize = 10;
    style.ScaleAllSizes(scale);

    ImFontConfig config;
    config.FontDataOwnedByAtlas = false;
    config.OversampleH = 1;
    config.PixelSnapH = true;
    ImFontAtlas *fonts = ImGui::GetIO().Fonts;
    fonts->Clear();
    fonts->AddFontFromMemoryTTF(const_cast<char *>(panel_font), static_cast<int>(panel_font_size),
                                std::round(15 * scale), &config, ranges);
    fonts->AddFontFromMemoryTTF(const_cast<char *>(opr_monospaced_font),
                                static_cast<int>(opr_monospaced_font_size),
                                std::round(15 * std::fmax(scale, 1.0F)), &config, ranges);
    ImGui_ImplOpenGL3_DestroyDeviceObjects(); // the next frame makes them again
}

} // namespace

bool ui_create(void *window)
{
    ImGui::CreateContext();
    ImGuiIO &io = ImGui::GetIO();
    io.IniFilename = io.LogFilename = nullptr;
    io.ConfigDragClickToInputText = true;
    io.ConfigInputTextCursorBlink = false; // the window draws only when something changes
    io.ClipboardUserData = window;
    io.GetClipboardTextFn = [](void *user) {
        return glfwGetClipboardString(static_cast<GLFWwindow *>(user));
    };
    io.SetClipboardTextFn = [](void *user, const char *text) {
        glfwSetClipboardString(static_cast<GLFWwindow *>(user), text);
    };
#if IMGUI_VERSION_NUM < 18700
    for (const int *key : keys)
        io.KeyMap[key[0]] = key[1];
#else
    io.ConfigInputTrickleEventQueue = false;
#endif
    font_scale = 0;
    if (ImGui_ImplOpenGL3_Init("#version 330"))
        return true;
    ImGui::DestroyContext();
    return false;
}

void ui_release(void)
{
    if (!ImGui::GetCurrentContext())
        return;
    ImGui_ImplOpenGL3_Shutdown();
    ImGui::DestroyContext();
}

void ui_feed(const ui_event *event)
{
    ImGuiIO &io = ImGui::GetIO();
    const ImVec2 at(static_cast<float>(event->at[0]), static_cast<float>(event->at[1]));
    const bool is_button = event->kind == UI_BUTTON && event->code < ImGuiMouseButton_COUNT;
    if (event->kind == UI_CHARACTER)
        io.AddInputCharacter(static_cast<unsigned>(event->code));
#if IMGUI_VERSION_NUM < 18700
    io.MousePos = at;
    io.MouseWheel = static_cast<float>(event->scroll);
    io.KeyShift = event->shift;
    io.KeyCtrl = event->control;
    if (is_button)
        io.MouseDown[event->code] = event->down;
    for (const int *key : keys)
        if (event->kind == UI_KEY && event->code == key[1])
            io.KeysDown[key[1]] = event->down;
#else
    io.AddMousePosEvent(at.x, at.y);
    io.AddMouseWheelEvent(0, static_cast<float>(event->scroll));
    io.AddKeyEvent(ImGuiMod_Shift, event->shift);
    io.AddKeyEvent(ImGuiMod_Ctrl, event->control);
    if (is_button)
        io.AddMouseButtonEvent(event->code, event->down);
    for (const int *key : keys)
        if (event->kind == UI_KEY && event->code == key[1])
            io.AddKeyEvent(static_cast<ImGuiKey>(key[0]), event->down);
#endif
}

void ui_set_scale(float scale)
{
    if (scale != font_scale)
        rescale(scale);
    ImGui_ImplOpenGL3_NewFrame(); // makes the fonts' texture if there is none
}

void ui_begin_frame(int width, int height, float scale, double time_ms)
{
    ui_set_scale(scale);
    ImGuiIO &io = ImGui::GetIO();
    io.DisplaySize = ImVec2(static_cast<float>(width), static_cast<float>(height));
    io.DeltaTime = static_cast<float>(std::fmin(std::fmax(time_ms - last_ms, 0.01), 1000) / 1000);
    last_ms = std::fmax(last_ms, time_ms);
    ImGui::NewFrame();
}

void ui_end_frame(void)
{
    ImGui::Render();
}

void ui_draw(void)
{
    ImDrawData *data = ImGui::GetDrawData();
    if (data && data->TotalVtxCount)
        ImGui_ImplOpenGL3_RenderDrawData(data);
}

bool ui_wants_pointer(void)
{
    return ImGui::GetIO().WantCaptureMouse;
}

bool ui_wants_keys(void)
{
    return ImGui::GetIO().WantTextInput;
}

bool ui_is_busy(void)
{
    return ImGui::IsAnyItemActive();
}

bool ui_close_menus(void)
{
    const bool is_open = ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
    if (is_open)
        ImGui::ClosePopupToLevel(0, true);
    return is_open;
}

double ui_em(void)
{
    return std::round(15 * font_scale);
}
