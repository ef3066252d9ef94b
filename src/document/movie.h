// What each frame of a movie shows. Keyframes, the turntable and time all run together.
#ifndef DOCUMENT_MOVIE_H
#define DOCUMENT_MOVIE_H

#include "document/camera.h"
#include "document/document.h"

typedef struct movie {
    const movie_settings *given;
    int length;
    int time_points;
    camera still;

    struct {
        int frame;
        camera eye;
    } keys[MAX_ENTRIES]; // rising
    int key_count;
} movie;

// In frames.
int movie_length(const movie_settings *given, int time_points);

opr_status movie_plan(movie *self, const document *doc, const camera *eye, opr_error *err);
camera movie_camera(const movie *self, int frame);
int movie_time_point(const movie *self, int frame);

#endif
