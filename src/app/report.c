#include "app/report.h"

#include "base/common.h"

#include <iconv.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static const double progress_after_ms = 400, progress_every_ms = 100;
static double next_progress_ms;
static bool progress_shown;
static int rank = -1;
static opr_error last_words;

static bool show_progress(void *user, double fraction)
{
    (void)user;
    if (opr_now_ms() >= next_progress_ms) {
        fprintf(stderr, "\ropalray: loading, %3d%% (Ctrl+C cancels)", (int)(100 * fraction));
        next_progress_ms = opr_now_ms() + progress_every_ms;
        progress_shown = true;
    }
    return true;
}

opr_progress terminal_progress(void)
{
    next_progress_ms = opr_now_ms() + progress_after_ms;
    return (opr_progress){isatty(STDERR_FILENO) ? show_progress : NULL, NULL};
}

void show_frame_progress(int done, int count, double elapsed_ms)
{
    enum { WIDTH = 30 };
    static const char bar[] = "##############################";
    if (!isatty(STDERR_FILENO))
        return;
    fprintf(stderr, "\r\033[Kopalray: [%-*.*s] %d of %d frames", WIDTH, WIDTH * done / count, bar,
            done, count);
    if (done)
        fprintf(stderr, ", %.0f s left", elapsed_ms / 1000 / done * (count - done));
    progress_shown = true;
}

void erase_progress(void)
{
    if (progress_shown)
        fputs("\r\033[K", stderr);
    progress_shown = false;
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *line = NULL;
    const bool is_made = vasprintf(&line, format, arguments) >= 0;
    va_end(arguments);
    erase_progress();
    if (rank > 0)
        opr_fail(&last_words, OPR_OK, "%s", is_made ? line : "out of memory");
    else
        fprintf(stderr, "opalray: %s\n", is_made ? line : "out of memory");
    if (is_made)
        free(line);
}

void speak_as_rank(int number)
{
    rank = number;
}

void say_of_rank(const char *line)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    if (rank < 0)
        say("%s", line);
    else
        fprintf(stderr, "opalray: rank %d on %s: %s\n", rank, host, line);
}

void say_last_words(void)
{
    if (rank > 0)
        say_of_rank(last_words.message);
}

static void say_note(void *user, const char *message)
{
    (void)user;
    say("%s", message);
}

const opr_log stderr_log = {.note = say_note};

opr_status blame_file(const char *path, opr_error *err)
{
    if (!strstr(err->message, path))
        opr_fail(err, err->status, "%s: %s", path, err->message);
    return err->status;
}

json_t *json_number(double value)
{
    return isfinite(value) ? json_real(value + 0.0) : json_null(); // adding 0 turns -0 into 0
}

json_t *json_numbers(const double *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_number(values[i]));
    return array;
}

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    json_t *string = json_string(text);
    char *plain = string ? NULL : strdup(text);
    if (!plain)
        return string;
    for (char *c = plain; *c; c++)
        if ((unsigned char)*c > 127)
            *c = '?';
    string = json_string(plain);
    free(plain);
    return string;
}

static bool transcode(const char *text, const char *from, const char *to, char *out, size_t room)
{
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1)
        return false;
    char *in = (char *)(uintptr_t)text;
    size_t left = strlen(text) + 1;
    const bool is_whole = iconv(converter, &in, &left, &out, &room) == 0;
    iconv_close(converter);
    return is_whole;
}

json_t *json_bytes(const char *text)
{
    json_t *string = json_string(text);
    char wide[2 * PATH_MAX];
    if (string || !transcode(text, "ISO-8859-1", "UTF-8", wide, sizeof wide))
        return string;
    return json_pack("{ss}", "latin1", wide);
}

const char *json_bytes_value(const json_t *value, char room[PATH_MAX])
{
    const char *wide = json_string_value(json_object_get(value, "latin1"));
    return wide && transcode(wide, "UTF-8", "ISO-8859-1", room, PATH_MAX)
               ? room
               : json_string_value(value);
}

opr_status json_format(json_t *document, char **text, size_t *size, opr_error *err)
{
    *text = json_dumps(document, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
    json_decref(document);
    if (!*text)
        return OPR_FAIL(err, OPR_ERR_MEMORY, "out of memory while writing JSON");
    *size = strlen(*text) + 1;
    (*text)[*size - 1] = '\n';
    return OPR_OK;
}

opr_status json_print(json_t *document, opr_error *err)
{
    char *text = NULL;
    size_t size = 0;
    OPR_TRY(json_format(document, &text, &size, err));
    fwrite(text, 1, size, stdout);
    free(text);
    return OPR_OK;
}
