#include "io/common/library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

opr_status opr_load_symbols(const char *soname, const char *const *names, void *table,
                            opr_error *err)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    void *library = *(void **)table ? NULL : dlopen(soname, RTLD_NOW | RTLD_LOCAL);
    size_t count = 0;
    while (library && names[count] && dlsym(library, names[count]))
        count++;
    for (size_t i = 0; i < count && !names[count]; i++)
        memcpy((char *)table + i * sizeof(void *), &(void *){dlsym(library, names[i])},
               sizeof(void *));
    const bool is_loaded = *(void **)table != NULL;
    pthread_mutex_unlock(&lock);
    return is_loaded ? OPR_OK
                     : OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                                "needs the library %s, which cannot be loaded; install it", soname);
}
