// What the volumes hold at a point.
#ifndef DOCUMENT_READOUT_H
#define DOCUMENT_READOUT_H

#include "document/document.h"

// The value of the nearest voxel in each channel that shows, and its label.
void describe_values(const document *doc, const double point[3], char *text, size_t size);

#endif
