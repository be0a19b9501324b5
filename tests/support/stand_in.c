#include "tests/support/stand_in.h"

#include "base/memory.h"
#include "tests/support/test.h"

int stand_in_set_up(void **state)
{
    if (shell_set_up(state) != 0)
        return -1;

    char *real = memory_text(getenv("PATH")); /* it starts with the build */
    char *path = memory_format("%.*s/stand-in:%s", (int)strcspn(real, ":"), real, real);
    bool ok = setenv("REAL_PATH", real, true) == 0 && setenv("PATH", path, true) == 0;

    free(real);
    free(path);
    return ok ? 0 : -1;
}

void stand_in_attach(const char *device, const char *script)
{
    shell_run(0, "rm -f calls captures sent used; echo %s >attached", device);
    shell_write_text("script", script);
}

struct stand_in_totals stand_in_total(void)
{
    struct stand_in_totals totals = { 0 };
    char *end = NULL;

    for (const char *at = shell_run(0, "cat sent").out; *at; at = end + 1) {
        uint64_t samples = strtoull(at, &end, 10);

        totals.samples += samples;
        totals.rises += samples / 2;
    }
    return totals;
}
