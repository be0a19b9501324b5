/* A simulator's model, which is then run for a while. A first line ",NAME=VALUE..." has settings.
 */
#include "tests/fuzz/trial.h"

enum { CHUNKS_MAX = 8 };

static bool run(struct scanner input, struct error *err)
{
    char *settings = input.left > 0 && *input.next == ',' ? fuzz_take_line(&input) : NULL;
    char *name = memory_format("sim:x%s", settings ? settings : "");
    const char *address = NULL;
    bool ended = false;

    fuzz_write("x", input);

    bool ok =
        (source_find_driver(name, &address) == &sim_driver || FAIL(err, "it joins sources")) &&
        trial_read(name, &(struct source_options){ .grain = 64 }, CHUNKS_MAX, &ended, err);

    free(name);
    free(settings);
    return ok;
}

const struct target model_target = { "model", run, NULL };
