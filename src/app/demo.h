// The scene shown when no file is named: a head with electrodes in it.
#ifndef APP_DEMO_H
#define APP_DEMO_H

#include "app/scene.h"

// A real MRI where Debian's mricron-data is installed, and otherwise a phantom.
opr_status demo_open_volume(opr_volume **out, const char **name, opr_error *err);

opr_status demo_load(scene *self, const settings *given, opr_error *err);

#endif
