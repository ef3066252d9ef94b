// What each frame of a movie shows. Keyframes, the turntable and time all run together.
#ifndef APP_MOVIE_H
#define APP_MOVIE_H

#include "app/camera.h"

typedef struct movie {
    const movie_settings *given;
    int length, first, last;
    int time_points;
    camera still;

    struct {
        int frame;
        camera eye;
    } keys[MAX_ROWS]; // rising
    int key_count;
} movie;

// In frames, however few of them --frames asks for.
int movie_length(const movie_settings *given, int time_points);

opr_status movie_plan(movie *self, const settings *given, const scene *shown, const camera *eye,
                      opr_error *err);
camera movie_camera(const movie *self, int frame);
int movie_time_point(const movie *self, int frame);

#endif
