// A loaded document's volumes, as the renderer takes them.
#ifndef DOCUMENT_INSTANCES_H
#define DOCUMENT_INSTANCES_H

#include "document/document.h"

// The instances point into this struct and into the document.
typedef struct instance_list {
    opr_instance instances[OPR_MAX_INSTANCES];
    size_t count;
    const document_volume *items[OPR_MAX_INSTANCES]; // that they belong to
    int places[OPR_MAX_INSTANCES];                   // among those ones' channels
    float models[MAX_VOLUMES][16];
    opr_box crops[MAX_VOLUMES];
    opr_clip_plane planes[MAX_VOLUMES][OPR_MAX_CLIP_PLANES];
    opr_label_map labels[MAX_VOLUMES];
} instance_list;

// One for each channel that shows.
void document_list_instances(const document *self, instance_list *out);

// Whether document_volume_labels() gives a map for this one, and no later one has the same.
bool instance_brings_labels(const instance_list *list, size_t index);

// The projections by which some of those show through the others, to be drawn over the picture.
void document_list_see_through(const document *self, instance_list *out);
// The strength of a volume's, or 0.
double document_see_through(const document *self, const document_volume *item);

#endif
