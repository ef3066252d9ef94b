// Kinds of context: GLX and EGL, and those that cannot be drawn into.
#include "support/host.h"

#include <stdlib.h>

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

// Replaces the host's context by one without a surface.
static void switch_context(host *h, EGLenum api, const EGLint *attributes)
{
    headless_context *screen = &h->screen.headless;
    opr_gl_destroy(&h->gl);
    eglMakeCurrent(screen->egl, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(screen->egl, screen->context);
    require(eglBindAPI(api));
    screen->context = eglCreateContext(screen->egl, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    require(screen->context);
    require(eglMakeCurrent(screen->egl, EGL_NO_SURFACE, EGL_NO_SURFACE, screen->context));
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
    switch_context(&h, EGL_OPENGL_API,
                   (EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3,
                              EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                              EGL_NONE});
    const display screen = h.screen;
    start_host(&h, 80, 60);
    h.screen = screen;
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

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(opengl_es_is_refused_by_name),
        cmocka_unit_test(a_surfaceless_core_context_needs_a_framebuffer),
        cmocka_unit_test(a_device_that_fails_is_passed_over),
        // Last: once a process has used interop under GLX, NVIDIA's driver refuses it under EGL.
        cmocka_unit_test(glx_and_egl_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
