/* The simulator, "sim:MODEL[,NAME=VALUE...]": a queueing model whose workings show on probes. */
#include <errno.h>
#include <string.h>

#include "base/lines.h"
#include "base/text.h"
#include "dcu/sources/sim/builtin.h"
#include "dcu/sources/sim/simulation.h"
#include "dcu/sources/source.h"

enum { DEFAULT_SEED = 1 };

/* The address, taken apart. */
struct request {
    char *model; /* owns the settings' texts too */
    uint64_t seed;
    ARRAY(struct sim_setting) settings;
};

static bool take_setting(struct request *request, char *text, struct error *err)
{
    char *equals = strchr(text, '=');

    if (!equals || equals == text || !equals[1])
        return FAIL(err, "\"%.60s\" is not a setting; write NAME=VALUE, such as seed=2", text);
    *equals = '\0';

    struct sim_setting setting = { text_trim(text), text_trim(equals + 1) };

    if (strcmp(setting.name, "seed") == 0)
        return units_parse_whole(setting.value, 0, UINT64_MAX, &request->seed, err) ||
               FAIL_AT(err, "seed");
    if (strpbrk(setting.value, "\r\n"))
        return FAIL(err, "the value of %.60s has a line break; remove it", setting.name);
    for (size_t i = 0; i < request->settings.count; i++)
        if (strcmp(request->settings.items[i].name, setting.name) == 0)
            return FAIL(err, "%.60s is set twice; leave one out", setting.name);
    ARRAY_PUSH(request->settings, setting);
    return true;
}

static bool parse_address(const char *address, struct request *request, struct error *err)
{
    char *rest = request->model = memory_text(address);

    strsep(&rest, ",");
    while (rest)
        if (!take_setting(request, strsep(&rest, ","), err))
            return FAIL_AT(err, "sim:%.200s", address);
    return true;
}

static char *read_model(const char *path, struct error *err)
{
    char *text = lines_read_file(path, err);

    if (!text && errno == ENOENT && !strchr(path, '/'))
        error_set(err, "sim:%s: no such model; give the path of a model file, or one of: %s", path,
                  builtin_model_names());
    return text;
}

static struct sim_model *load(const struct request *request, struct error *err)
{
    const char *builtin = builtin_model_text(request->model);
    char *text = builtin ? memory_text(builtin) : read_model(request->model, err);
    struct sim_model *model = text ? sim_model_parse(request->model, text, request->settings.items,
                                                     request->settings.count, err)
                                   : NULL;

    free(text);
    return model;
}

static bool run(const char *address, const struct source_options *options, struct chunk_writer *out,
                struct error *err)
{
    struct request request = { .seed = DEFAULT_SEED };

    if (options->raw || options->rate.num)
        return FAIL(err, "a simulation has its own probes and time; leave --raw and --rate out");

    struct sim_model *model = parse_address(address, &request, err) ? load(&request, err) : NULL;

    free(request.model);
    free(request.settings.items);

    bool ok = model && simulation_run(model, request.seed, out, err);

    sim_model_free(model);
    return ok;
}

const struct source_driver sim_driver = { .scheme = "sim", .kind = SOURCE_SIMULATED, .run = run };
