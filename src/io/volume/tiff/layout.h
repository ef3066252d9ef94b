// How the pages of a TIFF make slices, channels and frames, as its description tells.
#ifndef OPR_IO_VOLUME_TIFF_LAYOUT_H
#define OPR_IO_VOLUME_TIFF_LAYOUT_H

#include "io/common/input.h"

enum { OPR_TIFF_Z, OPR_TIFF_C, OPR_TIFF_T };
#define OPR_TIFF_NO_PAGE SIZE_MAX

// A plane is the page for one z, c and t. Each of its samples is a channel of the volume.
typedef struct opr_tiff_layout {
    int64_t count[3]; // planes along z, c and t
    // Of each plane, or OPR_TIFF_NO_PAGE; NULL if plane n is page n. The caller frees it.
    size_t *pages;
    char order[4]; // in which the file has its planes: "czt" for c fastest
    bool is_guessed;
} opr_tiff_layout;

// Planes are numbered as ImageJ stores them: c fastest, then z, then t.
static inline size_t opr_tiff_plane(const opr_tiff_layout *layout, int64_t z, int64_t c, int64_t t)
{
    return (size_t)((t * layout->count[OPR_TIFF_Z] + z) * layout->count[OPR_TIFF_C] + c);
}

bool opr_is_ome_xml(opr_text description);

// Whether a file is an OME-TIFF whose XML names other files.
bool opr_tiff_is_ome_set(const char *path);

#endif
