/* In place of elf/, in a build without libdw. */
#include "signals-lib/names/symbols.h"

struct value_names *symbols_load(const char *path, enum names_kind kind, struct error *err)
{
    (void)kind;
    error_set(err,
              "this Probetop was built without libdw, and cannot read %.200s; install "
              "libdw-dev and build it again",
              path);
    return NULL;
}
