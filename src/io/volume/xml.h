// What the readers of XML share.
#ifndef OPR_IO_VOLUME_XML_H
#define OPR_IO_VOLUME_XML_H

#include <string.h>

// `attributes` are as Expat gives them: names and values in turn.
static inline const char *opr_xml_attribute(const char **attributes, const char *name,
                                            const char *otherwise)
{
    for (; *attributes; attributes += 2)
        if (!strcmp(attributes[0], name))
            return attributes[1];
    return otherwise;
}

#endif
