// Tells whether the context that made a handle is the current one. In any other, the names of the
// handle's objects would be those of the host's.
//
// A window system's own handle will not do, since a new context may get the address of one that is
// gone. So a vertex array, which no contexts share, carries a mark in state that is never used.
#ifndef OPR_GL_OWNER_H
#define OPR_GL_OWNER_H

#include "gl/context.h"

#include <sys/types.h>

typedef struct opr_owner {
    GLuint vertex_array; // with no attributes: the quad's corners come from gl_VertexID
    GLint mark[2];
    pid_t process;
} opr_owner;

opr_owner opr_owner_create(void);
bool opr_owner_is_inherited(const opr_owner *owner);
opr_status opr_owner_check(const opr_owner *owner, opr_error *err);

#endif
