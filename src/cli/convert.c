#include "cli/convert.h"

#include "base/common.h"
#include "cli/interrupt.h"
#include "cli/terminal.h"
#include "document/shared.h"

typedef struct conversion {
    bool as_lines;
    double start_ms;
    int percent; // that the last line gave
} conversion;

static bool show_progress(void *user, double fraction)
{
    conversion *self = user;
    const int percent = (int)(100 * fraction);
    if (!self->as_lines)
        show_share_progress(fraction, opr_now_ms() - self->start_ms);
    else if (percent > self->percent)
        say("converted %d%%", percent);
    self->percent = percent;
    return !interrupted(NULL);
}

// One read of the source may take long, as when a compressed file is verified.
static bool goes_on(void *user, double fraction)
{
    (void)fraction;
    return !interrupted(user);
}

static opr_status open_source(const source_settings *file, volume_source **out, opr_error *err)
{
    opr_file_kind kind = OPR_FILE_VOLUME;
    OPR_TRY(identify_file(file, &kind, err));
    if (kind != OPR_FILE_VOLUME)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "%s: is a %s; name a volume to convert",
                        file->path, kind == OPR_FILE_MESH ? "mesh" : "transfer function");
    const load_context context = {
        .log = stderr_log, .progress = terminal_progress(), .only_copies = true};
    return volume_source_open(file, NULL, &context, out, err);
}

static opr_status convert(const command_line *given, opr_error *err)
{
    const volume_settings *settings = &given->doc->volumes->settings;
    volume_source *source = NULL;
    OPR_TRY(open_source(&settings->source, &source, err));
    source->progress = (opr_progress){goes_on, NULL};
    conversion progress = {given->run.progress, opr_now_ms(), 0};
    interrupt_catch();
    const opr_status status = opr_volume_save_zarr(
        source->volume, given->run.store,
        opr_zarr_params(.log = stderr_log, .progress = {show_progress, &progress},
                        .memory_budget = command_line_session(given).memory_budget,
                        .content = settings->content, .source = settings->source.path),
        err);
    erase_progress();
    shared_drop(source);
    return status;
}

int run_convert(const command_line *given)
{
    opr_error err;
    const int status = exit_status(convert(given, &err), &err);
    interrupt_pass_on();
    return status;
}
