// Linked into sanitizer builds only. Mesa's driver keeps a few blocks in globals; if it were
// unloaded before the leak check, they would pass for leaks.
#include <dlfcn.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) int dlclose(void *library)
{
    (void)library;
    return 0;
}
