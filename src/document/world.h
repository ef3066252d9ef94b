// Writes a loaded document's lengths and times. No unit is named that its files, or the user, did
// not give.
#ifndef DOCUMENT_WORLD_H
#define DOCUMENT_WORLD_H

#include "document/document.h"

// In whichever unit from angstroms to kilometres suits it; or in voxels, or as a bare number.
void describe_length(const document *self, double length, char *text, size_t size);

// A patient's in millilitres from one on, and any other in the cube of a fitting unit.
void describe_volume(const document *self, double volume, char *text, size_t size);

// Three lengths or coordinates in one unit, with `between` them.
void describe_lengths(const document *self, const double lengths[3], const char *between,
                      char *text, size_t size);

// The scene's time, such as "t = 60 s", or the number of its frame.
void describe_time(const document *self, char *text, size_t size);

// Lists what a volume's file did not say, such as "slice spacing". Returns how many.
enum { MAX_ASSUMPTIONS = 7 };
size_t list_assumptions(const opr_volume_facts *facts, const char *out[MAX_ASSUMPTIONS]);

#endif
