#include "cli/terminal.h"

#include "base/common.h"
#include "cli/run_options.h"
#include "document/json.h"

#include <errno.h>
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

static void show_bar(double fraction, const char *words, double elapsed_ms)
{
    enum { WIDTH = 30 };
    static const char bar[] = "##############################";
    if (!isatty(STDERR_FILENO))
        return;
    fprintf(stderr, "\r\033[Kopalray: [%-*.*s] %s", WIDTH, (int)(WIDTH * fraction), bar, words);
    if (fraction > 0)
        fprintf(stderr, ", %.0f s left", elapsed_ms / 1000 / fraction * (1 - fraction));
    progress_shown = true;
}

void show_frame_progress(int done, int count, double elapsed_ms)
{
    char words[48];
    snprintf(words, sizeof words, "%d of %d frames", done, count);
    show_bar((double)done / count, words, elapsed_ms);
}

void show_share_progress(double fraction, double elapsed_ms)
{
    if (opr_now_ms() < next_progress_ms)
        return;
    char words[16];
    snprintf(words, sizeof words, "%d%%", (int)(100 * fraction));
    show_bar(fraction, words, elapsed_ms);
    next_progress_ms = opr_now_ms() + progress_every_ms;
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
    char *text = NULL;
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    char *line = length >= 0 ? malloc((size_t)length + 1) : NULL;
    if (line) // two dashes take the place of two backquotes
        options_respell(text, "--", program_option_named, line, (size_t)length + 1);
    erase_progress();
    if (rank > 0)
        opr_fail(&last_words, OPR_OK, "%s", line ? line : "out of memory");
    else
        fprintf(stderr, "opalray: %s\n", line ? line : "out of memory");
    if (length >= 0)
        free(text);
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

int exit_status(opr_status status, const opr_error *err)
{
    if (status == OPR_OK)
        return EXIT_SUCCESS;
    say("%s", err->message);
    return EXIT_FAILURE;
}

int usage_status(const opr_error *err)
{
    if (err->status != OPR_ERR_ARGUMENT)
        return exit_status(err->status, err);
    say("%s (see opalray --help)", err->message);
    return EXIT_USAGE;
}

int finish_output(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    say("standard output could not be written: %s", strerror(errno));
    return EXIT_FAILURE;
}

opr_status json_print(json_t *report, opr_error *err)
{
    char *text = NULL;
    size_t size = 0;
    OPR_TRY(json_format(report, &text, &size, err));
    fwrite(text, 1, size, stdout);
    free(text);
    return OPR_OK;
}
