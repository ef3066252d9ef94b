// Linked into sanitizer builds only, so that the leak check passes over other libraries' blocks.
#include <dlfcn.h>
#include <sanitizer/lsan_interface.h>

// HDF5 loses a few when it gives up on a damaged file, and glibc one if LOCPATH is set.
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void)
{
    return "leak:libhdf5\nleak:argz_add_sep";
}

// Mesa's driver keeps a few in globals, which would pass for leaks if it were unloaded.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) int dlclose(void *library)
{
    (void)library;
    return 0;
}
