#include "gl/owner.h"

#include <stdatomic.h>
#include <unistd.h>

opr_owner opr_owner_create(void)
{
    enum { UNLIKELY = 0x4f505200, COUNTS = 1 << 30 }; // as a host's divisor
    static atomic_uint made;
    opr_owner owner = {.mark = {UNLIKELY, (GLint)(atomic_fetch_add(&made, 1) % COUNTS)},
                       .process = getpid()};
    const GLuint hosts = (GLuint)opr_get_integer(GL_VERTEX_ARRAY_BINDING);
    glGenVertexArrays(1, &owner.vertex_array);
    glBindVertexArray(owner.vertex_array);
    for (GLuint i = 0; i < OPR_COUNT(owner.mark); i++)
        glVertexAttribDivisor(i + 1, (GLuint)owner.mark[i]);
    glBindVertexArray(hosts);
    return owner;
}

bool opr_owner_is_inherited(const opr_owner *owner)
{
    return owner->process != getpid();
}

opr_status opr_owner_check(const opr_owner *owner, opr_error *err)
{
    if (opr_owner_is_inherited(owner))
        return OPR_FAIL(
            err, OPR_ERR_UNSUPPORTED,
            "an OpenGL context does not survive fork; create it and the handle afterwards");
    GLint mark[OPR_COUNT(owner->mark)] = {0};
    if (glIsVertexArray(owner->vertex_array)) {
        const GLuint hosts = (GLuint)opr_get_integer(GL_VERTEX_ARRAY_BINDING);
        glBindVertexArray(owner->vertex_array);
        for (GLuint i = 0; i < OPR_COUNT(mark); i++)
            glGetVertexAttribiv(i + 1, GL_VERTEX_ATTRIB_ARRAY_DIVISOR, &mark[i]);
        glBindVertexArray(hosts);
    }
    if (memcmp(mark, owner->mark, sizeof mark) != 0)
        return OPR_FAIL(
            err, OPR_ERR_ARGUMENT,
            "the context that this handle was created in is not current; make it so, or "
            "create a handle for each context");
    return OPR_OK;
}
