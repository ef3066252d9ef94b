// Loads a library when it is first needed, so that it costs other formats no time at start-up.
#ifndef OPR_IO_COMMON_LIBRARY_H
#define OPR_IO_COMMON_LIBRARY_H

#include "base/common.h"

// Fills a table of pointers with a library's symbols, unless that is done. `names` ends with NULL.
opr_status opr_load_symbols(const char *soname, const char *const *names, void *table,
                            opr_error *err);

// For such a table and its names. A name may be a macro for one version of a function.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name to declare
#define OPR_AS_POINTER(name) __typeof__(name) *name;
#define OPR_AS_NAME(name) OPR_QUOTED(name),
#define OPR_QUOTED(name) #name

#endif
