// A small XML document in memory, through Expat. No external entity is fetched.
#ifndef OPR_IO_COMMON_XML_TREE_H
#define OPR_IO_COMMON_XML_TREE_H

#include "io/common/support.h"
#include "io/common/text.h"

enum { OPR_XML_MAX_BYTES = 1 << 30 };

typedef struct opr_element {
    struct opr_element *parent, *child, *sibling;
    struct opr_element *following; // in the order of the document
    char *content;                 // the text directly inside it
    size_t size, capacity;
    const char *name;
    const char *attributes[]; // names and values in turn, and then NULL
} opr_element;

// Free the root even after a failure.
opr_status opr_xml_parse(opr_text text, opr_element **root, opr_error *err);
void opr_xml_free(opr_element *root);

// The first of `from` and its later siblings that has this name, or NULL.
static inline const opr_element *opr_xml_find(const opr_element *from, const char *name)
{
    while (from && strcmp(from->name, name) != 0)
        from = from->sibling;
    return from;
}

// These accept NULL, for an element that is absent.
static inline const opr_element *opr_xml_child(const opr_element *self, const char *name)
{
    return self ? opr_xml_find(self->child, name) : NULL;
}

static inline opr_text opr_xml_text(const opr_element *self)
{
    return opr_text_trim(self && self->size ? opr_text_of(self->content, self->size)
                                            : opr_text_string(""));
}

// Empty if it is absent.
opr_text opr_xml_value(const opr_element *self, const char *attribute);

#endif
