// Linked into sanitizer builds only, so that the leak check passes over other libraries' blocks.
#include <dlfcn.h>
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>

// HDF5 loses a few when it gives up on a damaged file, and glibc one if LOCPATH is set.
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void)
{
    return "leak:libhdf5\nleak:argz_add_sep";
}

// GCC 12's run time guesses the bounds of a loaded library's thread-local block from its address.
// When it guesses wrong, the leak check crashes. Those blocks count as roots either way.
__attribute__((visibility("default"))) const char *__asan_default_options(void)
{
    return "intercept_tls_get_addr=0";
}

// Mesa's driver keeps a few in globals, which would pass for leaks if it were unloaded.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) int dlclose(void *library)
{
    (void)library;
    return 0;
}
