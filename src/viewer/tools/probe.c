#include "viewer/tools/probe.h"

#include "session/pick.h"

bool probe_point(editor *self, scene_renderer *renderer, const pane *over, const double pixel[2],
                 double point[3])
{
    if (over->axis >= 0) {
        pane_point(over, pixel, point);
        return true;
    }
    pick_ray ray = {.pixel_mm = pane_pixel_mm(over, over->eye.target)};
    pane_ray(over, pixel, ray.origin, ray.direction);
    bool is_found = false;
    opr_error err;
    return feedback_check(self->out, pick_point(renderer, self->doc, &ray, &is_found, point, &err),
                          &err) &&
           is_found;
}
