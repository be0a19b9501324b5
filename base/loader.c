#include "base/loader.h"

#include <dlfcn.h>
#include <pthread.h>

static bool look_up(const char *file, const char *const *names, void **functions, struct error *err)
{
    void *handle = dlopen(file, RTLD_LAZY);
    bool ok = handle != NULL;

    for (size_t i = 0; ok && names[i]; i++)
        ok = (functions[i] = dlsym(handle, names[i])) != NULL;
    if (ok)
        return true;
    functions[0] = NULL;
    return FAIL(err, "cannot load %s; install the package that has %s", dlerror(), file);
}

bool loader_load(const char *file, const char *const *names, void *table, struct error *err)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    void **functions = table;

    pthread_mutex_lock(&lock);

    bool ok = functions[0] || look_up(file, names, functions, err);

    pthread_mutex_unlock(&lock);
    return ok;
}
