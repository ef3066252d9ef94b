// Lends a document an array, and brings what it has loaded up to date with that.
#ifndef DOCUMENT_LENDING_H
#define DOCUMENT_LENDING_H

#include "document/document.h"

// Makes `name` stand for an array. If it stood for another, what was loaded from that is read
// again.
opr_status document_lend_array(document *self, const char *name, const opr_ndarray *array,
                               opr_error *err);

#endif
