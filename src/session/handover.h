// Draws into a caller's own memory, on the host or the GPU.
#ifndef SESSION_HANDOVER_H
#define SESSION_HANDOVER_H

#include "session/session.h"

opr_status session_draw_into(session *self, const document *doc, const camera *eye,
                             const opr_draw_params *params, opr_error *err);

#endif
