// What the marks of a document measure, and its labels.
#ifndef DOCUMENT_MEASURE_H
#define DOCUMENT_MEASURE_H

#include "document/instances.h"

// How many points one of this kind has.
static inline int mark_point_count(mark_kind kind)
{
    return kind == MARK_ANGLE ? 3 : kind == MARK_RULER ? 2 : 1;
}

double mark_degrees(const mark *angle);
double mark_volume(const mark *sphere);

// Over the voxels whose centres lie in a region, less the missing ones. Without any, all but the
// count are NaN. The deviation is that of a sample, with one less than the count as its divisor.
typedef struct region_values {
    uint64_t count;
    double mean, deviation, min, max;
} region_values;

// Whether an instance of the list has values to measure, and not labels.
bool instance_has_values(const instance_list *list, size_t index);

// These measure one instance of the list, and refuse to read more of a streamed
// volume than one could hold.
opr_status measure_sphere(const instance_list *list, size_t index, const mark *sphere,
                          region_values *out, opr_error *err);

typedef struct label_measure {
    int64_t label;
    double volume;
    region_values values[OPR_MAX_INSTANCES]; // for each instance of the list
} label_measure;

// All labels of a volume, as document_volume_labels() gives them, rising and without 0. The caller
// frees them, even on failure. The first leaves them unmeasured.
opr_status list_labels(const document_volume *item, int place, label_measure **out, size_t *count,
                       opr_error *err);
opr_status measure_labels(const instance_list *list, const document_volume *item, int place,
                          label_measure *labels, size_t count, opr_error *err);

#endif
