// What hosts do: pass wrong matrices, cancel, fork, limit threads and accumulate frames.
#include "support/picture.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static opr_status draw_pixel(opr_renderer *chosen, const opr_scene *scene)
{
    return opr_render(chosen, scene, opr_target(.width = 1, .height = 1, .pixels = (uint8_t[4]){0}),
                      &err);
}

static void transposed_and_swapped_matrices_are_refused(void **state)
{
    for (int kind = 0; kind < 4; kind++) {
        setup s;
        make_slab(&s);
        if (kind & 1)
            glm_frustum(-0.3F, 0.5F, -0.4F, 0.4F, 1, 9, s.projection);
        if (kind & 2)
            look_at(&s, (vec3){2, 1, 3}, GLM_VEC3_ZERO, GLM_YUP);
        mat4 view, projection, product;
        glm_mat4_transpose_to(s.view, view);
        glm_mat4_transpose_to(s.projection, projection);
        glm_mat4_mul(s.projection, s.view, product);
        opr_scene scene = *scene_of(&s);
        scene.view = view[0];
        assert_fails(draw_pixel(renderer, &scene), OPR_ERR_ARGUMENT, "transposed");
        scene.view = s.view[0];
        scene.projection = projection[0];
        assert_fails(draw_pixel(renderer, &scene), OPR_ERR_ARGUMENT, "transposed");
        scene.view = s.projection[0];
        scene.projection = s.view[0];
        assert_fails(draw_pixel(renderer, &scene), OPR_ERR_ARGUMENT, "swap");
        scene.view = (float *)GLM_MAT4_IDENTITY; // a host may have only their product
        scene.projection = product[0];
        assert_ok(draw_pixel(renderer, &scene));
        s.instance.model = view[0];
        assert_fails(draw_pixel(renderer, scene_of(&s)), OPR_ERR_ARGUMENT, "column-major");
        s.instance.model = (float[16]){[15] = 1};
        assert_fails(draw_pixel(renderer, scene_of(&s)), OPR_ERR_ARGUMENT, "singular");
        release_setup(&s);
    }
}

static bool always(void *user)
{
    return true;
}

static void arrays_need_their_counts_and_one_pixel_can_be_cancelled(void **state)
{
    setup s;
    make_slab(&s);
    opr_scene scene = *scene_of(&s);
    scene.instance_count = 0;
    assert_fails(draw_pixel(renderer, &scene), OPR_ERR_ARGUMENT, "instance_count");
    scene.instance_count = 1;
    scene.lights = &(opr_light){.rgb = {1, 1, 1}};
    assert_fails(draw_pixel(renderer, &scene), OPR_ERR_ARGUMENT, "light_count");
    scene.light_count = 1;
    assert_fails(draw_pixel(renderer, &scene), OPR_ERR_ARGUMENT, "direction");
    s.scene.cancel = always;
    for (int i = 0; i < 200; i++)
        assert_fails(draw_pixel(renderer, scene_of(&s)), OPR_ERR_CANCELLED, "cancelled");
    release_setup(&s);
}

static int count_threads(void)
{
    DIR *tasks = opendir("/proc/self/task");
    int count = -2;
    while (tasks && readdir(tasks))
        count++;
    if (tasks)
        closedir(tasks);
    return count;
}

// It cannot use cmocka, so it returns the number of the step that failed.
static int run_in_child(setup *s, opr_renderer *on_cpu, const picture *expected)
{
    alarm(60);
    picture shown;
    const opr_target *target = opr_target(.width = SIDE, .height = SIDE, .pixels = &shown,
                                          .pixel_format = OPR_PIXEL_RGBA32F);
    opr_renderer *own = NULL;
    const int threads = opr_thread_count();
    if (opr_renderer_create(opr_renderer_params(.threads = 1), &own, &err) ||
        opr_render(own, scene_of(s), target, &err) || largest_difference(&shown, expected) != 0)
        return 1;
    if (count_threads() != 1 || opr_thread_count() != threads)
        return 2;
    if (opr_render(on_cpu, scene_of(s), target, &err) ||
        largest_difference(&shown, expected) != 0 || count_threads() != threads)
        return 3;
    if (backend == OPR_BACKEND_CUDA && (!strstr(opr_renderer_describe(own)->reason, "forked") ||
                                        draw_pixel(renderer, scene_of(s)) != OPR_ERR_UNSUPPORTED ||
                                        !strstr(err.message, "forked")))
        return 4;
    opr_renderer_destroy(&renderer);
    return 0;
}

static void after_a_fork_the_cpu_draws_and_cuda_says_why_not(void **state)
{
    setup s;
    make_blobs(&s, OPR_U8);
    opr_renderer *on_cpu = NULL;
    assert_ok(opr_renderer_create(opr_renderer_params(.backend = OPR_BACKEND_CPU), &on_cpu, &err));
    const picture expected = render_with(on_cpu, &s, NULL), before = render(&s, NULL);
    const pid_t child = fork();
    if (!child)
        _exit(run_in_child(&s, on_cpu, &expected));
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    const picture after = render(&s, NULL);
    assert_near(largest_difference(&before, &after), 0, 0);
    opr_renderer_destroy(&on_cpu);
    release_setup(&s);
}

static void frames_with_successive_seeds_average_to_a_finer_picture(void **state)
{
    enum { FRAMES = 16 };
    setup s;
    make_blobs(&s, OPR_U8);
    s.scene.plain_steps = true;
    s.scene.step_voxels = 0.05;
    const picture fine = render(&s, NULL);
    s.scene.step_voxels = 2;
    const picture one = render(&s, NULL);
    picture mean = {0};
    for (s.scene.jitter_seed = 1000; s.scene.jitter_seed < 1000 + FRAMES; s.scene.jitter_seed++) {
        const picture frame = render(&s, NULL);
        FOR_PIXELS (x, y)
            for (int c = 0; c < 4; c++)
                mean.at[y][x][c] += frame.at[y][x][c] / FRAMES;
    }
    assert_true(mean_difference(&mean, &fine) < 0.7 * mean_difference(&one, &fine));
    release_setup(&s);
}

static void versions_and_statuses_have_names(void **state)
{
    char version[32];
    snprintf(version, sizeof version, "%d.%d.%d", OPR_VERSION_MAJOR, OPR_VERSION_MINOR,
             OPR_VERSION_PATCH);
    assert_string_equal(version, opr_version());
    assert_string_equal(opr_status_name(OPR_OK), "OPR_OK");
    assert_string_equal(opr_status_name(OPR_ERR_CANCELLED), "OPR_ERR_CANCELLED");
    assert_null(opr_status_name(OPR_ERR_CANCELLED + 1));
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transposed_and_swapped_matrices_are_refused),
        cmocka_unit_test(arrays_need_their_counts_and_one_pixel_can_be_cancelled),
        cmocka_unit_test(after_a_fork_the_cpu_draws_and_cuda_says_why_not),
        cmocka_unit_test(frames_with_successive_seeds_average_to_a_finer_picture),
        cmocka_unit_test(versions_and_statuses_have_names),
    };
    return cmocka_run_group_tests(tests, open_renderer, close_renderer);
}
