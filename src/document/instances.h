// A loaded document's volumes, as the renderer takes them.
#ifndef DOCUMENT_INSTANCES_H
#define DOCUMENT_INSTANCES_H

#include "document/document.h"

// The instances point into this struct and into the document.
typedef struct instance_list {
    opr_instance instances[OPR_MAX_INSTANCES];
    size_t count;
    float models[MAX_VOLUMES][16];
    opr_box crops[MAX_VOLUMES];
    opr_clip_plane planes[MAX_VOLUMES][OPR_MAX_CLIP_PLANES];
    opr_label_map labels[MAX_VOLUMES];
} instance_list;

// One for each channel that shows.
void document_list_instances(const document *self, instance_list *out);

// From the world to the space in which an instance's volume and labels are sampled.
opr_matrix instance_from_world(const opr_instance *instance);

#endif
