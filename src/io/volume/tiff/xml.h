// The OME-XML in a TIFF's description or in a companion file.
#ifndef OPR_IO_VOLUME_TIFF_XML_H
#define OPR_IO_VOLUME_TIFF_XML_H

#include "io/volume/tiff/layout.h"

// A <TiffData> element: planes that lie on consecutive pages of one file.
typedef struct opr_ome_run {
    int64_t first[3], page, count;
    bool elsewhere; // the planes are not in the file that holds the XML
    char *file;     // NULL where not stated
} opr_ome_run;

typedef struct opr_ome_image {
    int64_t width, height, count[3];
    int order[3]; // of z, c and t, fastest first
    double spacing[3];
    char units[3][32];
    uint32_t colors[OPR_MAX_INSTANCES];
    char names[OPR_MAX_INSTANCES][64];
    size_t color_count, first_run, run_count;
    double time_step;              // in seconds; 0 if not stated
    size_t first_time, time_count; // of its planes' times
} opr_ome_image;

// When a plane of some frame was taken.
typedef struct opr_ome_time {
    int64_t frame;
    double seconds;
} opr_ome_time;

typedef struct opr_ome_xml {
    opr_ome_image *images;
    size_t image_count, image_capacity;
    opr_ome_run *runs;
    size_t run_count, run_capacity;
    opr_ome_time *times;
    size_t time_count, time_capacity;
    char *metadata_file; // set if this XML only refers to a file that has the metadata
} opr_ome_xml;

// Call opr_ome_xml_free() afterwards, whether or not this succeeds.
opr_status opr_ome_xml_parse(opr_text text, opr_ome_xml *xml, opr_error *err);
void opr_ome_xml_free(opr_ome_xml *xml);

#endif
