// What the legend says: a key for each channel that shows, and for each label map.
#ifndef SESSION_LEGEND_KEYS_H
#define SESSION_LEGEND_KEYS_H

#include "document/document.h"

enum { LEGEND_TEXT_BYTES = 96 };
#define LEGEND_ROW_LINES 1.2

// A colour beside a text, or a tick beside the bar at `share` of its length.
typedef struct legend_row {
    char text[LEGEND_TEXT_BYTES];
    double color[4], share;
} legend_row;

// A title over a bar with ticks, or over a list of labels or isosurfaces.
typedef struct legend_key {
    char title[LEGEND_TEXT_BYTES];
    const opr_transfer *bar;   // NULL for a list
    int greys;                 // in its place: 1 from black to white, and -1 the reverse
    double span[2], threshold; // the bar is clear nearer to 0 than that
    legend_row rows[MAX_CENSUS_LABELS + 1];
    int row_count;
    size_t left_out; // labels beyond the rows
    double lines;    // its height below the title
} legend_key;

typedef struct legend {
    legend_key keys[2 * OPR_MAX_INSTANCES];
    int count;
} legend;

// `out` starts as zeros.
void legend_list_keys(const document *doc, bool of_slice, legend *out);

// Gives a key its ticks, or cuts its list to fit. Returns its height in lines, with its title.
double legend_fit_key(legend_key *self, double lines);

#endif
