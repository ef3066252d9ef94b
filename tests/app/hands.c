#include "hands.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NUMBER(value) number_text((char[16]){0}, value)

static const char *number_text(char text[16], int value)
{
    snprintf(text, 16, "%d", value);
    return text;
}

int prepare_hands(void **state)
{
    prepare_files(state);
    return setenv("OPALRAY_LAYOUT", scratch_text("layout.txt", ""), 1);
}

// The pointer goes to a new place on the upper edge, and the layout says when it has arrived.
void settle(void)
{
    static int turn;
    const int x = 400 + turn++ % 200;
    char line[48];
    snprintf(line, sizeof line, "%d 1 0 0 Pointer\n", x);
    xdotool("mousemove", NUMBER(x), "1");
    AWAIT(strstr(file_text("layout.txt"), line));
}

static bool look_up(const char *label, spot *out)
{
    const size_t length = strcspn(label, "#");
    long wanted = label[length] ? strtol(label + length + 1, NULL, 10) : 1;
    settle();
    for (const char *line = file_text("layout.txt"); *line; line += strcspn(line, "\n") + 1) {
        long n[4];
        char *end = NULL;
        for (int i = 0; i < 4; i++)
            n[i] = strtol(i ? end : line, &end, 10);
        *out = (spot){n[0] + n[2] / 2, n[1] + n[3] / 2, n[2], n[3]};
        if (strncmp(end + 1, label, length) == 0 && end[1 + length] == '\n' && --wanted == 0)
            return true;
    }
    return false;
}

bool is_shown(const char *label)
{
    return look_up(label, &(spot){0});
}

spot find(const char *label)
{
    spot found = {0};
    if (!look_up(label, &found))
        fail_msg("the window shows no \"%s\":\n%s", label, file_text("layout.txt"));
    return found;
}

void click_at(int x, int y)
{
    xdotool("mousemove", NUMBER(x), NUMBER(y), "click", "--delay", "0", "1");
}

void drag_between(int x, int y, int to_x, int to_y)
{
    xdotool("mousemove", NUMBER(x), NUMBER(y), "mousedown", "1", "mousemove", NUMBER(to_x),
            NUMBER(to_y), "mouseup", "1");
}

void click_on(const char *label)
{
    const spot at = find(label);
    click_at(at.x, at.y);
}

void drag_by(const char *label, int right, int down)
{
    const spot at = find(label);
    drag_between(at.x, at.y, at.x + right, at.y + down);
}

void choose(const char *menu, const char *item)
{
    click_on(menu);
    click_on(item);
}

void type_text(const char *text)
{
    xdotool("type", "--delay", "1", "--", text);
    xdotool("key", "Return");
}

void type_into(const char *label, int index, int count, const char *text)
{
    const spot at = find(label);
    click_at(at.x + at.width * (2 * index + 1 - count) / (2 * count), at.y);
    type_text(text);
}

json_t *saved_scene(const char *name)
{
    settle();
    assert_int_equal(unlink(name), 0);
    xdotool("key", "ctrl+s");
    AWAIT(access(name, F_OK) == 0);
    return file_json(name);
}

double number_in(const json_t *document, const char *path)
{
    for (size_t length = 0; *path; path += length + (path[length] == '.')) {
        char key[64];
        length = strcspn(path, ".");
        snprintf(key, sizeof key, "%.*s", (int)length, path);
        document = json_is_array(document) ? json_array_get(document, strtoul(key, NULL, 10))
                                           : json_object_get(document, key);
    }
    return json_is_number(document) ? json_number_value(document) : NAN;
}
