// Text from one encoding to another.
#ifndef OPR_BASE_TRANSCODE_H
#define OPR_BASE_TRANSCODE_H

#include <iconv.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// The encodings have iconv's names. False unless all of the text could be converted, and fitted.
static inline bool opr_transcode(const char *text, const char *from, const char *to, char *out,
                                 size_t room)
{
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1)
        return false;
    char *in = (char *)(uintptr_t)text;
    size_t left = strlen(text) + 1;
    const bool is_whole = iconv(converter, &in, &left, &out, &room) == 0;
    iconv_close(converter);
    return is_whole;
}

#endif
