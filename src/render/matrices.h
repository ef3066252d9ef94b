// Refuses the matrices that hosts pass by mistake.
#ifndef OPR_RENDER_MATRICES_H
#define OPR_RENDER_MATRICES_H

#include <opalray/render.h>

opr_status opr_check_camera(const float view[16], const float projection[16], opr_error *err);
opr_status opr_check_model(const float model[16], opr_error *err);

#endif
