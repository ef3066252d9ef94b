// A volume file in an SDL2 window with fixed-function OpenGL. The volume spins through a plane that
// stays put, and a click prints what lies under the pointer.
//
//   sdl VOLUME [OUT.png]    with a picture's name, it saves the first frame and exits
#include <opalray/gl.h>
#include <opalray/io.h>

#include <SDL.h>
#include <SDL_opengl.h>
#include <cglm/cglm.h>
#include <stdio.h>

enum { WIDTH = 800, HEIGHT = 600 };

static opr_error err;

// Brings the volume to the origin, at a size of 1, and turns it about z.
static void place(const opr_volume *volume, float angle, mat4 model)
{
    double low[3], high[3];
    vec3 shift, size;
    opr_volume_bounds(volume, low, high);
    for (int i = 0; i < 3; i++) {
        shift[i] = (float)(-(low[i] + high[i]) / 2);
        size[i] = (float)(high[i] - low[i]);
    }
    glm_rotate_make(model, angle, GLM_ZUP);
    glm_scale_uni(model, 1 / glm_vec3_max(size));
    glm_translate(model, shift);
}

static void draw_plane(const opr_scene *scene)
{
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glMatrixMode(GL_PROJECTION);
    glLoadMatrixf(scene->projection);
    glMatrixMode(GL_MODELVIEW);
    glLoadMatrixf(scene->view);
    glColor3f(0.1f, 0.25f, 0.5f);
    glRectf(-0.7f, -0.7f, 0.7f, 0.7f);
}

// SDL counts rows from the top.
static opr_status pick(opr_gl *gl, const opr_scene *scene, const SDL_MouseButtonEvent *click)
{
    opr_pick_result found = OPR_INIT(opr_pick_result);
    const opr_status status =
        opr_pick(opr_gl_renderer(gl), scene,
                 opr_pick_params(.width = WIDTH, .height = HEIGHT, .x = click->x + 0.5,
                                 .y = HEIGHT - 0.5 - click->y),
                 &found, &err);
    if (status == OPR_OK && found.kind != OPR_PICK_NOTHING && found.point_mm[2] > 0)
        printf("value %g\n", found.value);
    return status;
}

static opr_status run(SDL_Window *window, opr_gl *gl, opr_instance instance, const char *picture)
{
    mat4 model, view, projection;
    glm_lookat((vec3){0.6f, -2, 1}, GLM_VEC3_ZERO, GLM_ZUP, view);
    glm_perspective(glm_rad(35), (float)WIDTH / HEIGHT, 0.1f, 10, projection);
    instance.model = model[0];
    const opr_scene *scene = opr_scene(.instances = &instance, .instance_count = 1, .view = view[0],
                                       .projection = projection[0]);
    glEnable(GL_DEPTH_TEST);
    glClearColor(0.04f, 0.05f, 0.08f, 1);
    for (;;) {
        place(instance.volume, picture ? 0 : (float)SDL_GetTicks() / 2000, model);
        draw_plane(scene);
        opr_status status = opr_gl_draw(gl, scene, NULL, &err);
        if (status == OPR_OK && picture) {
            static uint8_t pixels[HEIGHT][WIDTH][4];
            glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
            return opr_png_write(picture, WIDTH, HEIGHT, pixels[0][0], &err);
        }
        SDL_GL_SwapWindow(window);
        for (SDL_Event event; status == OPR_OK && SDL_PollEvent(&event);) {
            if (event.type == SDL_QUIT)
                return OPR_OK;
            if (event.type == SDL_MOUSEBUTTONDOWN)
                status = pick(gl, scene, &event.button);
        }
        if (status != OPR_OK)
            return status;
    }
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 3 || SDL_Init(SDL_INIT_VIDEO) != 0) {
        fprintf(stderr, "usage, with a display: sdl VOLUME [OUT.png]\n");
        return 2;
    }
    SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 24);
    SDL_Window *window = SDL_CreateWindow("Opalray in SDL2", SDL_WINDOWPOS_CENTERED,
                                          SDL_WINDOWPOS_CENTERED, WIDTH, HEIGHT, SDL_WINDOW_OPENGL);
    SDL_GLContext context = SDL_GL_CreateContext(window);

    opr_gl *gl = NULL;
    opr_volume *volume = NULL;
    opr_transfer *transfer = NULL;
    const bool failed =
        opr_gl_create(NULL, &gl, &err) || opr_volume_open(argv[1], NULL, &volume, &err) ||
        opr_transfer_create_automatic(volume, 0, 0, &transfer, &err) ||
        run(window, gl, *opr_instance(.volume = volume, .transfer = transfer), argv[2]);
    if (failed)
        fprintf(stderr, "%s\n", err.message);

    opr_gl_destroy(&gl); // while its context is current
    opr_transfer_destroy(&transfer);
    opr_volume_destroy(&volume);
    SDL_GL_DeleteContext(context);
    SDL_DestroyWindow(window);
    SDL_Quit();
    return failed;
}
