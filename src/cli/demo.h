// The scene shown when no file is named: a head with electrodes in it.
#ifndef CLI_DEMO_H
#define CLI_DEMO_H

#include "document/document.h"

// A real MRI where Debian's mricron-data is installed, and otherwise a phantom.
opr_status demo_open_volume(opr_volume **out, const char **name, opr_error *err);

// Gives them to a document's one volume and one mesh, which have no paths, and loads it.
opr_status demo_load(document *doc, opr_error *err);

#endif
