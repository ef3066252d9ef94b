#include "gl/timers.h"

void opr_timers_create(opr_timers *timers, const opr_context *context)
{
    timers->software = context->software;
    for (int i = 0; i < OPR_TIMED_FRAMES; i++)
        glGenQueries(OPR_MOMENTS, timers->queries[i]);
}

void opr_timers_release(opr_timers *timers)
{
    for (int i = 0; i < OPR_TIMED_FRAMES; i++)
        glDeleteQueries(OPR_MOMENTS, timers->queries[i]);
}

void opr_timers_mark(opr_timers *timers, opr_moment moment)
{
    const size_t slot = timers->frames % OPR_TIMED_FRAMES;
    glQueryCounter(timers->queries[slot][moment], GL_TIMESTAMP);
    // llvmpipe runs each batch tile by tile, so timestamps within one say nothing. Elsewhere, one
    // that stayed in the queue during the march would take in the march's time.
    if (timers->software)
        glFinish();
    else if (moment == OPR_AFTER_DEPTH)
        glFlush();
    if (moment == OPR_BEFORE_GEOMETRY)
        timers->has_geometry[slot] = true;
    if (moment == OPR_AFTER_COMPOSITE)
        timers->has_geometry[++timers->frames % OPR_TIMED_FRAMES] = false;
}

// From one moment to the next.
static double stage_ms(const GLuint queries[OPR_MOMENTS], opr_moment start)
{
    GLuint64 from = 0, to = 0;
    glGetQueryObjectui64v(queries[start], GL_QUERY_RESULT, &from);
    glGetQueryObjectui64v(queries[start + 1], GL_QUERY_RESULT, &to);
    return to > from ? (double)(to - from) * 1e-6 : 0;
}

void opr_timers_collect(opr_timers *timers, const opr_context *context, bool wait)
{
    // With a query buffer bound, results would be written into it.
    const GLint host_buffer = context->version >= 44 ? opr_get_integer(GL_QUERY_BUFFER_BINDING) : 0;
    if (host_buffer)
        glBindBuffer(GL_QUERY_BUFFER, 0);
    for (size_t age = 1; age < OPR_TIMED_FRAMES && age <= timers->frames; age++) {
        const size_t slot = (timers->frames - age) % OPR_TIMED_FRAMES;
        const GLuint *queries = timers->queries[slot];
        GLuint ready = wait;
        if (!wait)
            glGetQueryObjectuiv(queries[OPR_AFTER_COMPOSITE], GL_QUERY_RESULT_AVAILABLE, &ready);
        if (!ready)
            continue;
        timers->geometry_ms =
            timers->has_geometry[slot] ? stage_ms(queries, OPR_BEFORE_GEOMETRY) : 0;
        timers->depth_ms = stage_ms(queries, OPR_BEFORE_DEPTH);
        timers->composite_ms = stage_ms(queries, OPR_BEFORE_COMPOSITE);
        break;
    }
    if (host_buffer)
        glBindBuffer(GL_QUERY_BUFFER, (GLuint)host_buffer);
}
