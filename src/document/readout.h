// Says in words where a point is, what the volumes hold there, and what has been measured.
#ifndef DOCUMENT_READOUT_H
#define DOCUMENT_READOUT_H

#include "document/measure.h"

// "LPS" or "RAS", as the document reads positions out; NULL if its axes are not a patient's.
const char *convention_of(const document *doc);
// From LPS to that convention, or back.
void convert_position(const document *doc, double point[3]);
// Such as "RAS 12, -30.5, 8 mm".
void describe_position(const document *doc, const double point[3], char *text, size_t size);

// The unit of a channel's values, or NULL.
const char *value_unit_of(const document_volume *item, int channel);

// The value of the nearest voxel in each channel that shows, and its label. With `pending` it waits
// for no read: what has yet to come is counted there, and given as "about" the overview's value.
void describe_values(const document *doc, const double point[3], size_t *pending, char *text,
                     size_t size);

// Mean and deviation for each instance of the list that has values, each after a newline.
void describe_regions(const instance_list *list, const region_values *values, char *text,
                      size_t size);

// Its name and what it measures. A sphere's takes several lines, and a pass over its voxels.
enum { MARK_TEXT_BYTES = 400 };
void describe_mark(const document *doc, mark_kind kind, const mark *one,
                   char text[MARK_TEXT_BYTES]);

#endif
