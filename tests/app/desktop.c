#include "desktop.h"

#include <X11/Xatom.h>
#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static Display *x11;
static Window window;
static pid_t child;

void pause_ms(int ms)
{
    usleep(ms * 1000);
}

// Windows come and go while they are being listed.
static int ignore_error(Display *connection, XErrorEvent *error)
{
    return 0;
}

bool desktop_connect(void)
{
    XSetErrorHandler(ignore_error);
    x11 = x11 ? x11 : XOpenDisplay(NULL);
    return x11 != NULL;
}

void choose_desktop(int argc, char **argv)
{
    choose_backend(argc, argv);
    if (desktop_connect())
        return;
    puts("skipped: there is no display");
    exit(EXIT_SKIPPED);
}

void desktop_set_dpi(int dpi)
{
    char text[32];
    const int length = snprintf(text, sizeof text, "Xft.dpi:\t%d\n", dpi);
    XChangeProperty(x11, DefaultRootWindow(x11), XA_RESOURCE_MANAGER, XA_STRING, 8, PropModeReplace,
                    (unsigned char *)text, length);
    XSync(x11, False);
}

const char *window_title(void)
{
    static char title[512];
    char *name = NULL;
    XFetchName(x11, window, &name);
    snprintf(title, sizeof title, "%s", name ? name : "");
    XFree(name);
    return title;
}

static bool find_window(const char *title)
{
    Window root = 0, parent = 0, *windows = NULL;
    unsigned count = 0;
    XQueryTree(x11, DefaultRootWindow(x11), &root, &parent, &windows, &count);
    bool found = false;
    for (unsigned i = 0; i < count && !found; i++) {
        window = windows[i];
        found = strncmp(window_title(), title, strlen(title)) == 0;
    }
    XFree(windows);
    return found;
}

pid_t open_window_until(const char *title, const char *const words[])
{
    AWAIT(!find_window("Opalray"));
    xdotool("mousemove", "100", "70"); // with no window manager, keys go where the pointer is
    child = start_opalray(words);
    AWAIT(find_window(title));
    return child;
}

pid_t open_window(const char *const words[])
{
    return open_window_until("Opalray - ", words);
}

int await_exit(void)
{
    AWAIT(!find_window("Opalray"));
    const pid_t closing = child;
    child = 0;
    return wait_for_exit(closing);
}

void close_window(void)
{
    xdotool("key", "Escape", "ctrl+d");
    assert_int_equal(await_exit(), 0);
}

int signal_window(int number)
{
    const pid_t ending = child;
    child = 0;
    return end_with_signal(ending, number);
}

int kill_window(void **state)
{
    if (child)
        signal_window(SIGKILL);
    remove_files("state/opalray/recovery/*");
    if (x11) // or the test was skipped
        desktop_set_dpi(96);
    return 0;
}

void resize_window(int width, int height)
{
    XResizeWindow(x11, window, width, height);
    XSync(x11, False);
}

void await_title(const char *words)
{
    AWAIT(strstr(window_title(), words));
}

void await_message(const char *words)
{
    AWAIT(strstr(file_text("err.txt"), words));
}

static Atom atom(const char *name)
{
    return XInternAtom(x11, name, False);
}

static void send_message(const char *name, unsigned long first, long second, long third)
{
    XEvent event = {.xclient = {.type = ClientMessage,
                                .window = window,
                                .message_type = atom(name),
                                .format = 32,
                                .data.l = {(long)first, second, third}}};
    XSendEvent(x11, window, False, NoEventMask, &event);
    XFlush(x11);
}

void press_close_button(void)
{
    send_message("WM_PROTOCOLS", atom("WM_DELETE_WINDOW"), CurrentTime, 0);
}

void drop_file(const char *path)
{
    drop_files(WORDS(path));
}

// The source's side of the XDND protocol, as a file manager speaks it.
void drop_files(const char *const paths[])
{
    const Window source = XCreateSimpleWindow(x11, DefaultRootWindow(x11), 0, 0, 1, 1, 0, 0, 0);
    XSetSelectionOwner(x11, atom("XdndSelection"), source, CurrentTime);
    send_message("XdndEnter", source, 5L << 24, (long)atom("text/uri-list"));
    send_message("XdndDrop", source, 0, CurrentTime);

    XEvent event;
    AWAIT(XCheckTypedWindowEvent(x11, source, SelectionRequest, &event));
    const XSelectionRequestEvent request = event.xselectionrequest;
    char uri[4096];
    int length = 0;
    for (; *paths; paths++)
        length += snprintf(uri + length, 1024, "file://%s\r\n", *paths);
    XChangeProperty(x11, request.requestor, request.property, request.target, 8, PropModeReplace,
                    (unsigned char *)uri, length);
    event = (XEvent){.xselection = {.type = SelectionNotify,
                                    .requestor = request.requestor,
                                    .selection = request.selection,
                                    .target = request.target,
                                    .property = request.property}};
    XSendEvent(x11, request.requestor, False, NoEventMask, &event);
    AWAIT(XCheckTypedWindowEvent(x11, source, ClientMessage, &event)); // XdndFinished
    XDestroyWindow(x11, source);
}

image screenshot(void)
{
    xdotool("key", "s");
    AWAIT(access("opalray-001.png", F_OK) == 0);
    const image picture = load_png("opalray-001.png");
    unlink("opalray-001.png");
    return picture;
}

image grab_window(void)
{
    XWindowAttributes shape;
    require(XGetWindowAttributes(x11, window, &shape));
    XImage *grabbed = XGetImage(x11, window, 0, 0, shape.width, shape.height, AllPlanes, ZPixmap);
    image result = {shape.width, shape.height, malloc((size_t)shape.width * shape.height * 4)};
    require(grabbed && result.pixels);
    for (int i = 0; i < shape.width * shape.height; i++) {
        const unsigned long rgb = XGetPixel(grabbed, i % shape.width, i / shape.width);
        memcpy(result.pixels[i], (uint8_t[]){rgb >> 16, rgb >> 8, rgb, 255}, 4);
    }
    XDestroyImage(grabbed);
    return result;
}
