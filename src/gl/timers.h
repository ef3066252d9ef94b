// Timestamps around a frame's OpenGL stages. They are read a few frames late, so never stall.
#ifndef OPR_GL_TIMERS_H
#define OPR_GL_TIMERS_H

#include "gl/context.h"

typedef enum opr_moment {
    OPR_BEFORE_GEOMETRY,
    OPR_AFTER_GEOMETRY,
    OPR_BEFORE_DEPTH,
    OPR_AFTER_DEPTH,
    OPR_BEFORE_COMPOSITE,
    OPR_AFTER_COMPOSITE, // completes the frame
    OPR_MOMENTS,
} opr_moment;

enum { OPR_TIMED_FRAMES = 5 };

typedef struct opr_timers {
    GLuint queries[OPR_TIMED_FRAMES][OPR_MOMENTS];
    bool has_geometry[OPR_TIMED_FRAMES];
    size_t frames;
    bool software;
    double geometry_ms, depth_ms, composite_ms;
} opr_timers;

void opr_timers_create(opr_timers *timers, const opr_context *context);
void opr_timers_release(opr_timers *timers);
void opr_timers_mark(opr_timers *timers, opr_moment moment);

// Updates the times from the newest frame that has finished.
void opr_timers_collect(opr_timers *timers, const opr_context *context, bool wait);

#endif
