#include "bench/processes.h"

#include "base/common.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_SIDE = 2048 };

opr_status fail_system(const char *action, opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_IO, "the benchmark cannot %s: %s", action, strerror(errno));
}

// ---- The file ----

// A head in Hounsfield units: brain, skull and skin in air. `radius` is 1 at the skin.
static int tissue_at(double radius)
{
    return radius > 1 ? -1000 : radius > 0.94 ? 20 : radius > 0.86 ? 1100 : 35;
}

static void fill_row(int16_t *row, int side, int y, int z, uint32_t *noise)
{
    const double v = (y + 0.5) / side - 0.5, w = (z + 0.5) / side - 0.5;
    for (int x = 0; x < side; x++) {
        const double u = (x + 0.5) / side - 0.5;
        *noise = *noise * 1664525 + 1013904223;
        const double radius = sqrt(7 * u * u + 5 * v * v + 6 * w * w);
        row[x] = (int16_t)(tissue_at(radius) + (int)(*noise >> 27) - 16);
    }
}

static opr_status write_voxels(FILE *file, int side, opr_error *err)
{
    int16_t row[MAX_SIDE];
    uint32_t noise = 1;
    for (int i = 0; i < side * side && !ferror(file); i++) {
        fill_row(row, side, i % side, i / side, &noise);
        fwrite(row, sizeof *row, (size_t)side, file);
    }
    // Otherwise the kernel would be writing it back during the measurements.
    if (ferror(file) || fflush(file) != 0 || fsync(fileno(file)) != 0)
        return fail_system("write its temporary file", err);
    return OPR_OK;
}

static void name_temporary(char name[PATH_MAX])
{
    const char *folder = getenv("TMPDIR");
    snprintf(name, PATH_MAX, "%s/opalray-XXXXXX", folder && *folder ? folder : "/tmp");
}

// The file loses its name at once, so that not even a signal can leave it behind.
opr_status process_job_create(process_job *self, opr_error *err)
{
    if (self->side < 1 || self->side > MAX_SIDE || !opr_backend_name(self->backend))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "timing a process needs a known back end and 1 to %d voxels a side",
                        MAX_SIDE);
    char name[PATH_MAX];
    name_temporary(name);
    const int descriptor = mkstemp(name);
    if (descriptor < 0)
        return fail_system("create a file in TMPDIR", err);
    unlink(name);
    snprintf(self->path, sizeof self->path, "/proc/self/fd/%d", descriptor);
    self->file = fdopen(descriptor, "wb");
    if (self->file)
        return write_voxels(self->file, self->side, err);
    close(descriptor);
    return opr_fail_memory(err, BUFSIZ, "the benchmark");
}

opr_status process_job_add_folder(process_job *self, opr_error *err)
{
    name_temporary(self->folder);
    if (mkdtemp(self->folder))
        return OPR_OK;
    *self->folder = '\0';
    return fail_system("create a folder in TMPDIR", err);
}

void process_job_release(process_job *self)
{
    if (self->file)
        fclose(self->file);
    DIR *folder = *self->folder ? opendir(self->folder) : NULL;
    if (!folder)
        return;
    for (const struct dirent *entry = NULL; (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
    rmdir(self->folder);
}

// ---- The children ----

// It lies in memory that parent and child share.
typedef struct outcome {
    opr_status status;
    opr_error why;
    double start_ms, end_ms;
    int frames;
} outcome;

static outcome *own_outcome;

void child_restart_clock(int frames)
{
    own_outcome->frames = frames;
    own_outcome->start_ms = opr_now_ms();
}

opr_status child_load(const process_job *job, command kind, const char *more, command_line *given,
                      startup *start, opr_error *err)
{
    static char line[256], *words[24];
    snprintf(line, sizeof line,
             "opalray %s --raw-size %dx%dx%d --raw-type int16 --size %dx%d --backend %s %s",
             job->path, job->side, job->side, job->side, job->width, job->height,
             opr_backend_name(job->backend), more);
    int count = 0;
    char *rest = line;
    while ((words[count] = strtok_r(rest, " ", &rest)))
        count++;
    OPR_TRY(command_line_parse(given, count, words, kind, err));
    startup_begin(start, given);
    if (startup_finish(start) != EXIT_SUCCESS)
        return OPR_FAIL(err, OPR_ERR_IO,
                        "the benchmark cannot load its temporary file; try fewer --voxels");
    // It frames the box, so that the work does not depend on how closely a first view fits.
    return camera_init(&start->eye, &given->doc->settings.camera, document_bounds(given->doc),
                       document_orientation(given->doc), (double)job->width / job->height, err);
}

static _Noreturn void be_child(child_fn *run, const process_job *job, outcome *own)
{
    // Every run would repeat the same notes.
    const int nowhere = open("/dev/null", O_WRONLY);
    if (nowhere >= 0)
        dup2(nowhere, STDERR_FILENO);
    own_outcome = own;
    own->status = *job->folder && chdir(job->folder) != 0
                      ? fail_system("enter its temporary folder", &own->why)
                      : run(job, &own->why);
    own->end_ms = opr_now_ms();
    _exit(EXIT_SUCCESS);
}

opr_status time_children(child_fn *run, const process_job *job, int count, double *ms,
                         opr_error *err)
{
    const size_t bytes = MOST_CHILDREN * sizeof(outcome);
    outcome *all = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (all == MAP_FAILED)
        return opr_fail_memory(err, bytes, "the benchmark");
    pid_t children[MOST_CHILDREN];
    const double start_ms = opr_now_ms();
    for (int i = 0; i < count; i++) {
        all[i] = (outcome){.start_ms = start_ms, .frames = 1};
        all[i].status = OPR_FAIL(&all[i].why, OPR_ERR_DEVICE,
                                 "a process of the benchmark died; try fewer --voxels");
        children[i] = fork();
        if (children[i] < 0)
            all[i].status = fail_system("start a process", &all[i].why);
        if (children[i] == 0)
            be_child(run, job, &all[i]);
    }
    opr_status status = OPR_OK;
    *ms = 0;
    for (int i = 0; i < count; i++) {
        while (children[i] > 0 && waitpid(children[i], NULL, 0) < 0 && errno == EINTR)
            continue;
        if (all[i].status != OPR_OK)
            status = OPR_FAIL(err, all[i].status, "%s", all[i].why.message);
        *ms = fmax(*ms, (all[i].end_ms - all[i].start_ms) / all[i].frames);
    }
    munmap(all, bytes);
    return status;
}
