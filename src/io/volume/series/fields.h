// The numbers that vary among the names of a series, and what the words before them say they count.
#ifndef OPR_IO_VOLUME_SERIES_FIELDS_H
#define OPR_IO_VOLUME_SERIES_FIELDS_H

#include "io/common/input.h"

enum { OPR_MAX_FIELDS = 12 };

typedef struct opr_name_field {
    double *numbers;  // of each file
    double *distinct; // rising
    size_t distinct_count;
    opr_text word, digits; // in the first name: the letters before the number, and the number

    // 'z', 'c' or 't'; 'p' for places or specimens, which no volume has an axis for; or 0.
    char role;
} opr_name_field;

typedef struct opr_name_fields {
    opr_name_field items[OPR_MAX_FIELDS];
    int count;
} opr_name_fields;

// The files must be named alike. Free the fields even on failure.
opr_status opr_name_fields_find(const char *const *paths, size_t count, opr_name_fields *out,
                                opr_error *err);
void opr_name_fields_free(opr_name_fields *self);

// The place of a file's number among the distinct ones.
size_t opr_name_field_rank(const opr_name_field *self, size_t file);

#endif
