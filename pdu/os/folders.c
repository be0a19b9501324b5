#include "pdu/os/folders.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"

char *folders_user_file(const char *variable, const char *fallback, const char *name)
{
    const char *folder = getenv(variable);
    const char *home = getenv("HOME");

    if (folder && *folder == '/')
        return memory_format("%s/probetop/%s", folder, name);
    return home && *home ? memory_format("%s/%s/probetop/%s", home, fallback, name) : NULL;
}

char *folders_state_file(const char *name, bool to_write)
{
    char *folder = folders_user_file("XDG_STATE_HOME", ".local/state", "");
    char *path =
        folder && (!to_write || folders_make(folder)) ? memory_format("%s%s", folder, name) : NULL;

    free(folder);
    return path;
}

char *folders_parent(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? memory_slice(path, (size_t)(slash - path) + 1) : memory_text(".");
}

bool folders_make(const char *path)
{
    bool ok = true;

    for (const char *end = path; ok && *end;) {
        end = strchrnul(end + 1, '/');

        char *part = memory_slice(path, (size_t)(end - path));

        ok = mkdir(part, 0700) == 0 || errno == EEXIST;
        free(part);
    }
    return ok;
}
