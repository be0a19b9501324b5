/* Reads a model's declarations. Every name is declared before it is used, so one pass does. */
#include <string.h>

#include "base/text.h"
#include "dcu/sources/sim/parser.h"
#include "dcu/sources/sim/values.h"

enum { WORD_BITS_MAX = 32, ROUTINES_MAX = 1000, DISPLAYS_BYTES_MAX = 16000 };

uint32_t parser_find_signal(const struct parser *parser, const char *name)
{
    for (uint32_t i = 0; i < parser->model->signals.count; i++)
        if (strcmp(parser->model->signals.items[i].name, name) == 0)
            return i;
    return SIM_NONE;
}

const struct routine *parser_find_routine(const struct parser *parser, const char *name)
{
    for (size_t i = 0; i < parser->routines.count; i++)
        if (strcmp(parser->routines.items[i].heading.items[0], name) == 0)
            return &parser->routines.items[i];
    return NULL;
}

/* A signal with a suffix is an automatic one, which belongs to the thing that has the name. */
static bool add_signal(struct parser *parser, const char *name, const char *suffix,
                       enum sim_signal_kind kind, uint32_t *out)
{
    struct sim_model *model = parser->model;
    char *whole = memory_format("%s%s", name, suffix);
    bool taken = parser_find_signal(parser, whole) != SIM_NONE;

    *out = (uint32_t)model->signals.count;
    ARRAY_PUSH(model->signals, { .name = whole, .kind = kind, .width = 1, .automatic = *suffix });
    if (taken)
        return FAIL(parser->script.err, "there is a signal %s already; choose another name", whole);
    return model->signals.count <= SIM_SIGNALS_MAX ||
           FAIL(parser->script.err, "over the limit of %d signals; declare fewer", SIM_SIGNALS_MAX);
}

static const struct sim_setting *find_setting(const struct parser *parser, const char *name)
{
    for (size_t i = 0; i < parser->setting_count; i++)
        if (strcmp(parser->settings[i].name, name) == 0)
            return &parser->settings[i];
    return NULL;
}

static bool parse_parameter(struct parser *parser)
{
    struct script *script = &parser->script;
    char *line = buffer_text(&script->expanded);
    char *equals = strchr(line, '=');
    const char *value = equals ? text_trim(equals + 1) : "";

    if (!equals || !*value)
        return FAIL(script->err, "the value is missing; write: %s", script->form);
    /* The = needs no spaces around it, so the words before it are split again. */
    *equals = '\0';
    words_free(&script->words);

    const char *name =
        words_split(line, &script->words, script->err) ? script_variable_name(script) : NULL;

    if (!name)
        return false;
    if (strcmp(name, "seed") == 0 || script_variable(script, name))
        return FAIL(script->err, "there is a setting %s already; choose another name", name);

    const struct sim_setting *setting = find_setting(parser, name);

    script_bind(script, name, setting ? setting->value : value,
                setting ? setting->name : script->setting);
    return true;
}

static bool add_resource(struct parser *parser, const char *name, uint32_t servers)
{
    struct sim_resource resource = {
        .line = parser->script.line, .servers = servers, .used = SIM_NONE, .last_class = SIM_NONE
    };

    if (!add_signal(parser, name, ".busy", SIM_WIRE, &resource.busy) ||
        !add_signal(parser, name, ".wait", SIM_WIRE, &resource.wait) ||
        !add_signal(parser, name, ".queue", SIM_WORD, &resource.queue) ||
        (servers > 1 && !add_signal(parser, name, ".used", SIM_WORD, &resource.used)))
        return false;
    resource.name = memory_text(name);
    ARRAY_PUSH(parser->model->resources, resource);
    return true;
}

static bool parse_resource(struct parser *parser)
{
    struct script *script = &parser->script;
    size_t first = script->next_word;
    size_t count = 0;
    uint64_t servers = 1;
    bool counted = false;

    for (; !counted && (count == 0 || script_peek(script)); count++) {
        if (!script_name(script))
            return false;
        counted = script_accept(script, "servers");
    }
    if (counted && !value_whole(script, 1, SIM_JOBS_MAX, &servers))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!add_resource(parser, script->words.items[first + i], (uint32_t)servers))
            return false;
    return true;
}

/* A resource gives up its .wait to a wire of that name: a CPU's means that it waits itself. */
static bool take_over_wait(struct parser *parser, const char *name)
{
    uint32_t signal = parser_find_signal(parser, name);

    for (size_t i = 0; signal != SIM_NONE && i < parser->model->resources.count; i++) {
        if (parser->model->resources.items[i].wait == signal) {
            parser->model->resources.items[i].wait = SIM_NONE;
            parser->model->signals.items[signal].automatic = false;
            return true;
        }
    }
    return false;
}

static bool declare_signals(struct parser *parser, enum sim_signal_kind kind)
{
    do {
        const char *name = script_name(&parser->script);
        uint32_t signal = 0;

        if (!name || !((kind == SIM_WIRE && take_over_wait(parser, name)) ||
                       add_signal(parser, name, "", kind, &signal)))
            return false;
    } while (script_peek(&parser->script));
    return true;
}

static bool parse_wire(struct parser *parser)
{
    return declare_signals(parser, SIM_WIRE);
}

static bool parse_event(struct parser *parser)
{
    return declare_signals(parser, SIM_EVENT);
}

static bool parse_word(struct parser *parser)
{
    struct script *script = &parser->script;
    const char *name = script_name(script);
    uint64_t bits = 0;
    uint32_t word = 0;
    uint32_t strobe = 0;

    if (!name || !(script_accept(script, "bits") || script_expected(script, "\"bits\"")) ||
        !value_whole(script, 1, WORD_BITS_MAX, &bits) ||
        !add_signal(parser, name, "", SIM_WORD, &word) ||
        !add_signal(parser, name, ".strobe", SIM_EVENT, &strobe))
        return false;
    parser->model->signals.items[word].width = (unsigned)bits;
    parser->model->signals.items[word].strobe = strobe;
    return true;
}

static bool take_arrivals(struct script *script, struct sim_class *class)
{
    uint64_t count = 0;

    class->population = SIM_JOBS_MAX;
    if (script_accept(script, "arrives"))
        return value_rate(script, &class->gap);
    if (script_accept(script, "every"))
        return value_time(script, &class->gap);
    if (!script_accept(script, "count"))
        return script_expected(script, "\"arrives\", \"every\" or \"count\"");
    if (!value_whole(script, 0, SIM_JOBS_MAX, &count))
        return false;
    class->closed = true;
    class->population = (uint32_t)count;
    return true;
}

static bool parse_job(struct parser *parser)
{
    struct sim_model *model = parser->model;
    const char *name = script_name(&parser->script);
    struct sim_class class = { .line = parser->script.line,
                               .first_step = (uint32_t)model->steps.count };

    if (!name || !take_arrivals(&parser->script, &class) ||
        !add_signal(parser, name, ".arrive", SIM_EVENT, &class.arrive) ||
        !add_signal(parser, name, ".done", SIM_EVENT, &class.done))
        return false;
    class.name = memory_text(name);
    ARRAY_PUSH(model->classes, class);
    return parser_compile_route(parser);
}

/* Only its heading is read now. Its steps are compiled at each "do". */
static bool parse_routine(struct parser *parser)
{
    struct script *script = &parser->script;
    const char *name = script_name(script);
    struct routine routine = { .line = script->line };

    if (!name)
        return false;
    if (parser_find_routine(parser, name))
        return FAIL(script->err, "there is a routine %s already; choose another name", name);
    if (parser->routines.count == ROUTINES_MAX)
        return FAIL(script->err, "over the limit of %d routines; declare fewer", ROUTINES_MAX);
    while (script_peek(script))
        if (!script_variable_name(script))
            return false;
    for (size_t i = 1; i < script->words.count; i++)
        words_add(&routine.heading, script->words.items[i]);
    ARRAY_PUSH(parser->routines, routine);
    return script_skip_block(script, ROUTE_BLOCKS);
}

/* The PDU reads these, so they pass as they are. */
static bool parse_display(struct parser *parser)
{
    struct script *script = &parser->script;

    buffer_printf(&parser->model->displays, "%s\n", buffer_text(&script->expanded));
    script->next_word = script->words.count;
    return parser->model->displays.size <= DISPLAYS_BYTES_MAX ||
           FAIL(script->err, "the displays are over the limit of %d bytes; move some to a library",
                DISPLAYS_BYTES_MAX);
}

static const struct statement declarations[] = {
    { "parameter", "parameter NAME = VALUE", parse_parameter },
    { "resource", "resource NAME... [servers N]", parse_resource },
    { "wire", "wire NAME...", parse_wire },
    { "event", "event NAME...", parse_event },
    { "word", "word NAME bits N", parse_word },
    { "job", "job NAME arrives 7/s, job NAME every TIME, or job NAME count N", parse_job },
    { "routine", "routine NAME ARGUMENT...", parse_routine },
    { "activity", "", parse_display },
    { "history", "", parse_display },
    { "state", "", parse_display },
    { "spectrum", "", parse_display },
    { "wordmap", "", parse_display },
};

bool parser_is_declaration(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(declarations); i++)
        if (strcmp(declarations[i].keyword, word) == 0)
            return true;
    return false;
}

bool parser_dispatch(struct parser *parser, const struct statement *table, size_t count)
{
    struct script *script = &parser->script;
    struct suggestion near = { .typed = script_peek(script) };
    struct buffer known = { 0 };

    for (size_t i = 0; i < count; i++) {
        script->form = table[i].form;
        if (script_accept(script, table[i].keyword))
            return table[i].parse(parser) && script_end_of_line(script);
    }
    for (size_t i = 0; i < count; i++) {
        suggestion_consider(&near, table[i].keyword);
        buffer_printf(&known, " %s", table[i].keyword);
    }
    if (near.best)
        error_set(script->err, "\"%.60s\" cannot start a line; did you mean %s?", near.typed,
                  near.best);
    else
        error_set(script->err, "\"%.60s\" cannot start a line; write one of:%s", near.typed,
                  buffer_text(&known));
    buffer_free(&known);
    return false;
}

static bool parse_declarations(struct parser *parser)
{
    struct script *script = &parser->script;

    while (script_next_line(script)) {
        const char *word = script_peek(script);

        if (!word)
            return true;
        if (parser_is_step(word))
            return FAIL(script->err,
                        "\"%s\" stands outside every job; move it, or remove an \"end\" above it",
                        word);
        if (!parser_dispatch(parser, declarations, COUNT_OF(declarations)))
            return false;
    }
    return false;
}

static bool unknown_setting(const struct parser *parser, const char *name, struct error *err)
{
    const struct script *script = &parser->script;
    struct buffer known = { 0 };

    for (size_t i = 0; i < script->variables.count; i++)
        buffer_printf(&known, "%s=%s, ", script->variables.items[i].name,
                      script->variables.items[i].value);
    error_set(err, "%s has no setting \"%.64s\"; its settings are %sseed=N", parser->model->path,
              name, buffer_text(&known));
    buffer_free(&known);
    return false;
}

static bool check_whole(const struct parser *parser, struct error *err)
{
    if (parser->model->classes.count == 0)
        return FAIL(err,
                    "%s: the model has no jobs; add such as \"job NAME arrives 7/s\", its "
                    "steps and \"end\"",
                    parser->model->path);
    for (size_t i = 0; i < parser->setting_count; i++)
        if (!script_variable(&parser->script, parser->settings[i].name))
            return unknown_setting(parser, parser->settings[i].name, err);
    return true;
}

static unsigned bits_to_hold(uint32_t most)
{
    return 32 - (unsigned)__builtin_clz(most | 1);
}

/* A resource's words are just wide enough for the jobs that could ever be there. */
static void size_words(struct sim_model *model)
{
    for (size_t i = 0; i < model->resources.count; i++) {
        const struct sim_resource *resource = &model->resources.items[i];

        model->signals.items[resource->queue].width =
            bits_to_hold(MIN(resource->crowd, SIM_JOBS_MAX));
        if (resource->used != SIM_NONE)
            model->signals.items[resource->used].width = bits_to_hold(resource->servers);
    }
}

struct sim_model *sim_model_parse(const char *path, const char *text,
                                  const struct sim_setting *settings, size_t setting_count,
                                  struct error *err)
{
    struct sim_model *model = NEW(struct sim_model);
    struct parser parser = { .model = model, .settings = settings, .setting_count = setting_count };

    model->path = memory_text(path);

    bool ok = script_open(&parser.script, text, err) && parse_declarations(&parser);

    if (!ok)
        script_blame(&parser.script, path);
    ok = ok && check_whole(&parser, err);
    for (size_t i = 0; i < parser.routines.count; i++)
        words_free(&parser.routines.items[i].heading);
    free(parser.routines.items);
    script_close(&parser.script);
    if (!ok) {
        sim_model_free(model);
        return NULL;
    }
    size_words(model);
    return model;
}

void sim_model_free(struct sim_model *model)
{
    if (!model)
        return;
    for (size_t i = 0; i < model->signals.count; i++)
        free(model->signals.items[i].name);
    for (size_t i = 0; i < model->resources.count; i++)
        free(model->resources.items[i].name);
    for (size_t i = 0; i < model->classes.count; i++)
        free(model->classes.items[i].name);
    free(model->signals.items);
    free(model->resources.items);
    free(model->classes.items);
    free(model->steps.items);
    buffer_free(&model->displays);
    free(model->path);
    free(model);
}
