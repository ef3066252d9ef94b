// Draws pictures of any size without a display: in tiles where need be, and supersampled.
#ifndef APP_EXPORT_H
#define APP_EXPORT_H

#include "app/drawing.h"
#include "app/stage.h"

typedef struct exporter {
    const settings *given;
    display screen;
    stage set;
    bool is_open, is_whole; // the picture is one tile, with one ray for each pixel
    int tile[2], apron;     // in the picture's pixels; a tile is drawn with an apron all around
    picture result, spare;
    picture rays;        // of one tile, unless that is the result
    uint64_t peak_bytes; // of voxels, since it was created
    uint64_t samples;    // of the last picture, if --stats wants them
} exporter;

// Release it even on failure.
opr_status exporter_create(exporter *self, const settings *given, opr_error *err);
void exporter_release(exporter *self);

// Fills `result`, with the filter and the annotations.
opr_status exporter_draw(exporter *self, const scene *shown, const camera *eye, opr_error *err);

#endif
