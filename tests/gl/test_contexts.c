// Kinds of context: GLX and EGL, and those that cannot be drawn into.
#include "support/host.h"

#include <opalray/session.h>

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static image blobs_in(host *h)
{
    setup s;
    make_blobs(&s, OPR_U8);
    clear_frame(0.2F);
    draw_slanted(h, &s);
    assert_ok(draw_volume(h, &s, OPR_DEPTH_MODE_SHADER));
    release_setup(&s);
    return read_frame(h);
}

static void glx_and_egl_agree(void **state)
{
    display screen;
    if (display_open_window(&screen, (display_request){.width = 160, .height = 120}, &err) !=
        OPR_OK) {
        print_message("%s\n", err.message);
        skip();
    }
    host h;
    start_host(&h, 160, 120);
    h.screen = screen;
    const image in_window = blobs_in(&h);
    close_host(&h);
    open_host(&h, 160, 120);
    assert_int_equal(compare_and_free(blobs_in(&h), in_window), 0);
    close_host(&h);
    free(in_window.pixels);
}

static void opengl_es_is_refused_by_name(void **state)
{
    host h;
    open_host(&h, 8, 8);
    switch_context(&h, EGL_OPENGL_ES_API, (EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE});
    assert_fails(opr_gl_create(NULL, &h.gl, &err), OPR_ERR_UNSUPPORTED, "OpenGL ES");
    close_host(&h);
    assert_fails(opr_gl_create(NULL, &h.gl, &err), OPR_ERR_UNSUPPORTED, "no OpenGL context");
}

static void a_surfaceless_core_context_needs_a_framebuffer(void **state)
{
    host h;
    open_host(&h, 80, 60);
    const image expected = blobs_in(&h);
    switch_to_core(&h);
    setup s;
    make_slab(&s);
    assert_fails(draw_volume(&h, &s, OPR_DEPTH_MODE_AUTO), OPR_ERR_UNSUPPORTED, "no surface");
    use_framebuffer(&h, 80, 60, GL_RGBA8, GL_DEPTH24_STENCIL8, 0);
    assert_fails(draw_volume(&h, &s, OPR_DEPTH_MODE_DEPTH_TO_COLOR), OPR_ERR_UNSUPPORTED,
                 "compatibility");
    assert_in_range(compare_and_free(blobs_in(&h), expected), 0, 1);
    free(expected.pixels);
    release_setup(&s);
    close_host(&h);
}

static void a_device_that_fails_is_passed_over(void **state)
{
    const PFNEGLQUERYDEVICESEXTPROC query =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    EGLDeviceEXT devices[8] = {EGL_NO_DEVICE_EXT};
    EGLint count = 0;
    require(query && query(7, devices + 1, &count) && count > 0);
    host h;
    open_host(&h, 80, 60);
    const image expected = blobs_in(&h);
    close_host(&h);

    display screen = {0};
    assert_ok(headless_open_on_devices(&screen.headless, devices, count + 1,
                                       (headless_request){.width = 80, .height = 60}, &err));
    start_host(&h, 80, 60);
    h.screen = screen;
    assert_int_equal(compare_and_free(blobs_in(&h), expected), 0);
    free(expected.pixels);
    close_host(&h);
}

// The host's objects get the same small numbers there as the handle's have in its own context.
static void a_handle_leaves_another_contexts_objects_alone(void **state)
{
    enum { NAMES = 24 };
    for (opr_depth_mode mode = OPR_DEPTH_MODE_SHADER; mode <= OPR_DEPTH_MODE_IMAGE; mode++) {
        host h, other;
        setup s;
        make_slab(&s);
        open_host(&h, 16, 16);
        assert_ok(draw_volume(&h, &s, mode_runs(&h, mode) ? mode : OPR_DEPTH_MODE_AUTO));
        open_host(&other, 16, 16);
        GLuint textures[NAMES], buffers[NAMES], arrays[NAMES];
        glGenTextures(NAMES, textures);
        glGenBuffers(NAMES, buffers);
        glGenVertexArrays(NAMES, arrays);
        for (int i = 0; i < NAMES; i++) {
            glBindTexture(GL_TEXTURE_2D, textures[i]);
            glBindBuffer(GL_ARRAY_BUFFER, buffers[i]);
            glBindVertexArray(arrays[i]);
        }
        assert_fails(draw_volume(&h, &s, OPR_DEPTH_MODE_AUTO), OPR_ERR_ARGUMENT, "not current");
        assert_fails(opr_gl_get_stats(h.gl, true, &OPR_INIT(opr_gl_stats), &err), OPR_ERR_ARGUMENT,
                     "not current");
        opr_gl_begin_frame(h.gl);
        opr_gl_destroy(&h.gl);
        assert_contains(h.log.last, "not current");
        assert_int_equal(glGetError(), GL_NO_ERROR);
        for (int i = 0; i < NAMES; i++)
            assert_true(glIsTexture(textures[i]) && glIsBuffer(buffers[i]) &&
                        glIsVertexArray(arrays[i]));
        assert_true(glIsProgram(other.program));
        assert_ok(draw_volume(&other, &s, OPR_DEPTH_MODE_AUTO));
        assert_no_cuda_error();
        close_host(&other);
        display_close(&h.screen);
        release_setup(&s);
    }
}

static void after_a_fork_opengl_is_refused_and_does_not_hang(void **state)
{
    host h;
    setup s;
    make_slab(&s);
    open_host(&h, 16, 16);
    assert_ok(draw_volume(&h, &s, OPR_DEPTH_MODE_AUTO));
    const pid_t child = fork();
    if (!child) {
        alarm(60);
        opr_session *session = NULL;
        const bool refuses = opr_gl_draw(h.gl, scene_of(&s), NULL, &err) == OPR_ERR_UNSUPPORTED &&
                             opr_session_create(NULL, &session, &err) == OPR_ERR_UNSUPPORTED &&
                             strstr(err.message, "forked");
        opr_gl_destroy(&h.gl);
        _exit(!refuses);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_ok(draw_volume(&h, &s, OPR_DEPTH_MODE_AUTO));
    close_host(&h);
    release_setup(&s);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(opengl_es_is_refused_by_name),
        cmocka_unit_test(a_surfaceless_core_context_needs_a_framebuffer),
        cmocka_unit_test(a_device_that_fails_is_passed_over),
        cmocka_unit_test(a_handle_leaves_another_contexts_objects_alone),
        cmocka_unit_test(after_a_fork_opengl_is_refused_and_does_not_hang),
        // Last: once a process has used interop under GLX, NVIDIA's driver refuses it under EGL.
        cmocka_unit_test(glx_and_egl_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
