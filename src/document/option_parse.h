// From the text of one option's value to its field.
#ifndef DOCUMENT_OPTION_PARSE_H
#define DOCUMENT_OPTION_PARSE_H

#include "document/options.h"
#include "document/texts.h"

// `settings` is the struct of the option's scope. A flag's text is empty, "on" or "off". Strings
// are copied into `texts`. A failure changes nothing, and is OPR_ERR_ARGUMENT unless memory ran
// out.
opr_status option_parse(const option *o, const char *text, void *settings, text_pool *texts,
                        opr_error *err);

#endif
