// What a folder holds, for the file dialog.
#ifndef VIEWER_FILES_LISTING_H
#define VIEWER_FILES_LISTING_H

#include "document/source.h"

enum { MAX_LISTED_FILES = 5000 };

typedef struct listing {
    char **entries; // folders first, each ending in a slash
    int entry_count;
    offer_list series; // they stand for its DICOM files
} listing;

// With `for_opening` it leaves out the files that cannot be opened. False, and no change, if the
// folder cannot be read.
bool listing_read(listing *self, const char *folder, bool for_opening);
void listing_release(listing *self);

#endif
