#include "cli/run_options.h"

#include "base/common.h"

const char *const command_names[COMMAND_COUNT] = {"",        "render", "info",
                                                  "convert", "bench",  "doctor"};

const char *const command_usage[COMMAND_COUNT][2] = {
    {"[VOLUME...] [options]", "open a window (H lists its keys)"},
    {"render VOLUME... -o OUT.png", "draw a picture or a movie; no display is needed"},
    {"info FILE [--json]", "show what a volume or mesh holds"},
    {"convert VOLUME OUT.ome.zarr", "write a pyramid, which opens quickly at any size"},
    {"bench [VOLUME] [--json]", "measure the marcher and the depth modes"},
    {"doctor [--json]", "show what works on this machine, or why not"},
};

const run_settings default_run_settings = {.frames = {0, MAX_MOVIE_FRAMES}, .bench_voxels = 512};

static const char *backends(int value)
{
    return opr_backend_name((opr_backend)value);
}

static const char *integrators(int value)
{
    return opr_integrator_name((opr_integrator)value);
}

static const char *bad_frames(const double *n, int count)
{
    (void)count;
    return n[0] <= n[1] ? NULL : "the first must not come after the last";
}

#define RUN(field) OPTION_FIELD(run_settings, field, SCOPE_FRONT_END)
#define PATH .kind = OPTION_PATH
#define FLAG .kind = OPTION_FLAG

// clang-format off
static const struct {
    const char *before; // the document's option that follows it in the help; NULL at the end
    option row;
} run_options[] = {
    {"size", {"Image", "output", "FILE", "the PNG or MP4 to write; - is standard output",
              RUN(output), PATH}},
    {"filter", {0, "tile", "N", "export in tiles of at most this side (default 8192)", RUN(tile),
                INTEGERS(1, 128, 65536)}},

    {"depth-mode", {0, "frames", "FIRST,LAST", "write only these, counted from 0", RUN(frames),
                    INTEGERS(2, 0, MAX_MOVIE_FRAMES), .fault = bad_frames}},
    {"depth-mode", {0, "still", 0, "draw one picture, even if the scene describes a movie",
                    RUN(still), FLAG}},
    {"depth-mode", {0, "progress", 0, "print a line for each frame or percent, not a bar",
                    RUN(progress), FLAG}},
    {"depth-mode", {"Scenes", "scene", "FILE", "start from a saved scene; options override it",
                    RUN(scene), PATH}},
    {"depth-mode", {0, "save-scene", "FILE", "save the scene; a window does so on closing",
                    RUN(saved_scene), PATH}},
    {"depth-mode", {0, "save-tf", "FILE", "save the last volume's function as Slicer's .vp.json",
                    RUN(saved_transfer), PATH}},
    {"depth-mode", {0, "save-mesh", "FILE", "render: save the last mesh where it is placed, as STL",
                    RUN(saved_mesh), PATH}},
    {"depth-mode", {0, "save-transform", "FILE", "render: its `mesh-transform`, as text or an ITK .tfm",
                    RUN(saved_transform), PATH}},
    {"depth-mode", {0, "save-measurements", "FILE", "render: what marks and labels measure, as JSON",
                    RUN(saved_measurements), PATH}},
    {"depth-mode", {"Pipeline", "backend", 0, "default auto", RUN(backend), CHOICE(backends, 0)}},
    {"depth-mode", {0, "integrator", 0, "simple is the plain loop, for learning (default fast)",
                    RUN(integrator), CHOICE(integrators, 0)}},
    {"depth-mode", {0, "memory-budget", "MIB",
                    "for voxels; more is paged (default: what is free)", RUN(budget_mib),
                    NUMBERS(1, 0.001, 1e12)}},

    {0, {"Reports", "stats", "FILE", "write what was used and each stage's time, as JSON",
         RUN(stats), PATH}},
    {0, {0, "json", 0, "info, bench and doctor print JSON", RUN(json), FLAG}},
    {0, {0, "scans", "DIR", "bench: the folder with the benchmark's scans", RUN(scans), PATH}},
    {0, {0, "scenes-only", 0, "bench: time nothing but the marcher", RUN(scenes_only), FLAG}},
    {0, {0, "voxels", "N", "bench: resample to this longest side (default 512)", RUN(bench_voxels),
         INTEGERS(1, 8, 2048)}},
    {0, {0, "help", 0, "show this text", RUN(help), FLAG}},
    {0, {0, "manual", 0, "print the same as a man page", RUN(manual), FLAG}},
    {0, {0, "completion", 0, "print the script for bash's completion", RUN(completion), FLAG}},
    {0, {0, "version", 0, "show the version", RUN(version), FLAG}},
};
// clang-format on

// Merges the two tables, which are both in the order of the help.
const option *program_option_at(size_t index)
{
    for (size_t own = 0, other = 0; own < OPR_COUNT(run_options); index--) {
        const char *before = run_options[own].before;
        const bool is_due =
            other == option_count || (before && strcmp(before, options[other].name) == 0);
        const option *next = is_due ? &run_options[own++].row : &options[other++];
        if (index == 0)
            return next;
    }
    return NULL;
}

const option *program_option_named(const char *name)
{
    for (size_t i = 0; i < OPR_COUNT(run_options); i++)
        if (strcmp(run_options[i].row.name, name) == 0)
            return &run_options[i].row;
    return option_named(name);
}

char option_letter(const option *o)
{
    if (strcmp(o->name, "output") == 0)
        return 'o';
    return strcmp(o->name, "help") == 0 ? 'h' : '\0';
}
