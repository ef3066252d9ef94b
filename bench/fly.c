// fly PYRAMID MIB [LEVEL]: measures paging on the GPU at 1920x1080, within that budget.
//
// It times the first picture, an orbit and the stops in it, and watches memory through a long
// flight. With a level, it draws that paged and held whole instead. docs/large.md has the figures.
#include "base/common.h"
#include "render/backend/cuda_check.h"

#include <opalray/io.h>

#include <cglm/cglm.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { WIDTH = 1920, HEIGHT = 1080, BYTES = WIDTH * HEIGHT * 4 };
enum { STOPS = 6, FRAMES_BETWEEN = 100, FLIGHT_FRAMES = 10000, REPEATS = 9 };

// As the window draws them.
#define MOVING (*opr_scene(.preview = true, .step_voxels = 1))
#define AT_REST (*opr_scene(.refinement = 4))

typedef struct flight {
    const char *path;
    uint64_t budget;
    opr_volume *volume;
    opr_transfer *transfer;
    opr_renderer *renderer;
    void *pixels; // on the device
    vec3 centre;
    float radius;
    mat4 view, projection;
} flight;

// The eye and what it looks at are in radii from the centre.
static void look(flight *self, vec3 eye, vec3 target)
{
    vec3 from, to;
    for (int i = 0; i < 3; i++) {
        from[i] = self->centre[i] + self->radius * eye[i];
        to[i] = self->centre[i] + self->radius * target[i];
    }
    glm_lookat(from, to, GLM_ZUP, self->view);
    glm_perspective(glm_rad(30), (float)WIDTH / HEIGHT, self->radius / 500, 9 * self->radius,
                    self->projection);
}

// From there, the volume's box about fills the picture's height.
static void orbit_to(flight *self, float degrees)
{
    look(self, (vec3){2.8F * sinf(glm_rad(degrees)), -2.8F * cosf(glm_rad(degrees)), 0.6F},
         GLM_VEC3_ZERO);
}

static opr_status draw(flight *self, opr_scene how, opr_render_stats *stats, double *ms,
                       opr_error *err)
{
    const double start_ms = opr_now_ms();
    how.instances = opr_instance(.volume = self->volume, .transfer = self->transfer);
    how.instance_count = 1;
    how.view = self->view[0];
    how.projection = self->projection[0];
    OPR_TRY(opr_render(self->renderer, &how,
                       opr_target(.width = WIDTH, .height = HEIGHT, .pixels = self->pixels,
                                  .memory = OPR_MEMORY_DEVICE),
                       err));
    *stats = OPR_INIT(opr_render_stats);
    OPR_TRY(opr_renderer_stats(self->renderer, true, stats, err));
    *ms = opr_now_ms() - start_ms;
    return OPR_OK;
}

static int rising(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void print_times(const char *what, double *ms, size_t count)
{
    qsort(ms, count, sizeof *ms, rising);
    printf("%s: median %.2f ms, 99th percentile %.2f, longest %.2f\n", what, ms[count / 2],
           ms[count * 99 / 100], ms[count - 1]);
}

static opr_status use_renderer(flight *self, uint64_t budget, opr_error *err)
{
    opr_renderer_destroy(&self->renderer);
    return opr_renderer_create(
        opr_renderer_params(.backend = OPR_BACKEND_CUDA, .memory_budget = budget), &self->renderer,
        err);
}

static opr_status time_first_picture(flight *self, opr_error *err)
{
    const double start_ms = opr_now_ms();
    OPR_TRY(opr_volume_open(self->path, opr_open_params(.memory_budget = self->budget),
                            &self->volume, err));
    OPR_TRY(opr_transfer_create_automatic(self->volume, 0, 0, &self->transfer, err));
    OPR_TRY(use_renderer(self, self->budget, err));
    OPR_TRY(opr_cuda_check(cudaMalloc(&self->pixels, BYTES), "allocate the picture", err));
    double low[3], high[3], ms = 0;
    opr_volume_bounds(self->volume, low, high);
    for (int i = 0; i < 3; i++) {
        self->centre[i] = (float)((low[i] + high[i]) / 2);
        self->radius = hypotf(self->radius, (float)(high[i] - low[i]) / 2);
    }
    opr_render_stats stats;
    orbit_to(self, 0);
    OPR_TRY(draw(self, MOVING, &stats, &ms, err));
    printf("first picture after %.0f ms\n", opr_now_ms() - start_ms);
    OPR_TRY(draw(self, AT_REST, &stats, &ms, err));
    printf("finished %.0f ms later, at levels %d to %d, with %d bricks loaded and %d drawn\n", ms,
           stats.finest_level, stats.coarsest_level, (int)stats.blocks_loaded,
           (int)stats.blocks_drawn);
    return OPR_OK;
}

// One turn in ten seconds, at 60 frames a second.
static opr_status time_orbit(flight *self, opr_error *err)
{
    double frames[STOPS * FRAMES_BETWEEN], stops[STOPS];
    opr_render_stats stats;
    for (int i = 0; i < STOPS * FRAMES_BETWEEN; i++) {
        orbit_to(self, 360.0F * (float)(i + 1) / (STOPS * FRAMES_BETWEEN));
        OPR_TRY(draw(self, MOVING, &stats, &frames[i], err));
        nanosleep(&(struct timespec){0, (long)(1e6 * fmax(1000 / 60.0 - frames[i], 0))}, NULL);
        if ((i + 1) % FRAMES_BETWEEN == 0)
            OPR_TRY(draw(self, AT_REST, &stats, &stops[i / FRAMES_BETWEEN], err));
    }
    print_times("orbit", frames, OPR_COUNT(frames));
    print_times("finished after a stop", stops, STOPS);
    return OPR_OK;
}

static double gpu_mib_in_use(void)
{
    size_t free_bytes = 0, total_bytes = 0;
    opr_cuda_ignore(cudaMemGetInfo(&free_bytes, &total_bytes));
    return (double)(total_bytes - free_bytes) / (1 << 20);
}

// Along a Lissajous curve, in and out of the volume, with a finished picture now and then.
static opr_status watch_memory(flight *self, opr_error *err)
{
    static double frames[FLIGHT_FRAMES];
    double most_gpu = 0, ms = 0;
    uint64_t loaded = 0;
    for (int i = 1; i <= FLIGHT_FRAMES; i++) {
        const float t = (float)i / 400;
        look(self, (vec3){0.9F * sinf(t), 0.9F * cosf(0.73F * t), 0.5F * sinf(0.41F * t)},
             (vec3){0.3F * sinf(1.7F * t), 0.3F * sinf(0.9F * t), 0.2F * cosf(1.3F * t)});
        opr_render_stats stats;
        OPR_TRY(draw(self, MOVING, &stats, &frames[i - 1], err));
        loaded += stats.blocks_loaded;
        if (i % 500 == 0) {
            OPR_TRY(draw(self, AT_REST, &stats, &ms, err));
            loaded += stats.blocks_loaded;
            most_gpu = fmax(most_gpu, gpu_mib_in_use());
        }
        struct rusage usage;
        if (i % 2500 == 0 && getrusage(RUSAGE_SELF, &usage) == 0)
            printf("after %d frames and %d bricks: at most %ld MiB on the host, %.0f on the GPU\n",
                   i, (int)loaded, usage.ru_maxrss >> 10, most_gpu);
    }
    print_times("flight", frames, FLIGHT_FRAMES);
    return OPR_OK;
}

// ---- One level, paged and whole ----

static opr_status read_finest(void *volume, const opr_region *region, void *voxels, opr_error *err)
{
    return opr_volume_read(volume, region, voxels, err);
}

static opr_status time_march(flight *self, double *median, uint8_t *pixels, opr_error *err)
{
    double marches[REPEATS], ms = 0;
    opr_render_stats stats;
    for (int i = -1; i < REPEATS; i++) {
        OPR_TRY(draw(self, *opr_scene(.step_voxels = 0.5), &stats, &ms, err));
        marches[i < 0 ? 0 : i] = stats.march_ms;
    }
    qsort(marches, REPEATS, sizeof *marches, rising);
    *median = stats.blocks_loaded ? NAN : marches[REPEATS / 2];
    return opr_cuda_check(cudaMemcpy(pixels, self->pixels, BYTES, cudaMemcpyDeviceToHost),
                          "download the picture", err);
}

static double decibels(const uint8_t *a, const uint8_t *b)
{
    double sum = 0;
    for (size_t i = 0; i < BYTES; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    return 10 * log10(255.0 * 255 * BYTES / sum);
}

static opr_status restyle(flight *self, opr_lighting lighting, double gain, opr_error *err)
{
    opr_transfer *before = self->transfer;
    opr_transfer_params style = *opr_transfer_describe(before);
    style.lighting = lighting;
    style.opacity_unit_mm /= gain;
    const opr_status status = opr_transfer_create(&style, &self->transfer, err);
    opr_transfer_destroy(&before);
    return status;
}

// Both are drawn within the budget, and then with all that the GPU has, which lets them store
// gradients.
static opr_status compare(flight *self, opr_volume *paged, opr_volume *whole, opr_error *err)
{
    static uint8_t pictures[4][BYTES];
    orbit_to(self, 30);
    for (int style = 0; style < 4; style++) {
        OPR_TRY(restyle(self, style % 2 ? OPR_LIGHTING_PHONG : OPR_LIGHTING_OFF,
                        style == 2 ? 0.05 : 1, err));
        double ms[4];
        for (int i = 0; i < 4; i++) {
            self->volume = i % 2 ? whole : paged;
            OPR_TRY(use_renderer(self, i < 2 ? self->budget : 0, err));
            OPR_TRY(time_march(self, &ms[i], pictures[i], err));
        }
        printf("%s, %s:", style < 2 ? "automatic" : "a twentieth as dense",
               style % 2 ? "lit" : "unlit");
        for (int i = 0; i < 4; i += 2)
            printf(" paged %.2f ms, whole %.2f ms, %.1f dB%s", ms[i], ms[i + 1],
                   decibels(pictures[i], pictures[i + 1]), i ? "\n" : "; without a budget,");
    }
    return OPR_OK;
}

static opr_status compare_level(flight *self, int level, opr_error *err)
{
    opr_volume *paged = NULL, *whole = NULL;
    opr_volume_destroy(&self->volume);
    OPR_TRY(opr_volume_open(
        self->path,
        opr_open_params(.memory_budget = self->budget, .level = level, .keeps_level = true), &paged,
        err));
    opr_volume_params header = *opr_volume_header(paged);
    header.read = read_finest;
    header.release = NULL;
    header.user = paged;
    header.streamed = false;
    header.memory_budget = 0;
    opr_status status = opr_volume_create(&header, &whole, err);
    if (status == OPR_OK)
        status = compare(self, paged, whole, err);
    self->volume = paged;
    opr_volume_destroy(&whole);
    return status;
}

static opr_status measure(flight *self, const char *level, opr_error *err)
{
    OPR_TRY(time_first_picture(self, err));
    if (level)
        return compare_level(self, (int)strtol(level, NULL, 10), err);
    OPR_TRY(time_orbit(self, err));
    return watch_memory(self, err);
}

int main(int argc, char **argv)
{
    opr_error err = {.message = "usage: fly PYRAMID MIB [LEVEL]"};
    flight self = {0};
    opr_status status = OPR_ERR_ARGUMENT;
    if (argc == 3 || argc == 4) {
        self = (flight){argv[1], .budget = strtoull(argv[2], NULL, 10) << 20};
        status = measure(&self, argv[3], &err);
    }
    if (status != OPR_OK)
        fprintf(stderr, "%s\n", err.message);
    opr_renderer_destroy(&self.renderer);
    opr_transfer_destroy(&self.transfer);
    opr_volume_destroy(&self.volume);
    opr_cuda_ignore(cudaFree(self.pixels));
    return status == OPR_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
