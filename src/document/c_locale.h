// Options and scene files write numbers with a point, whatever locale the host has chosen. So each
// public function that reads or writes them switches its thread to the C locale meanwhile.
#ifndef DOCUMENT_C_LOCALE_H
#define DOCUMENT_C_LOCALE_H

#include <locale.h>

// Returns what to pass to c_locale_leave().
static inline locale_t c_locale_enter(void)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : (locale_t)0;
}

static inline void c_locale_leave(locale_t before)
{
    if (before)
        freelocale(uselocale(before));
}

#endif
