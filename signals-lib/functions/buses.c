/* The buses as functions, such as i2c(SCL, SDA).address. Their rows are made from isa/bus.h. */
#include <string.h>

#include "base/text.h"
#include "signals-lib/function.h"
#include "signals-lib/logic.h"

static const struct argument *find_argument(const struct function_call *call, const char *name)
{
    const struct parameter *parameters = call->function->parameters;

    for (size_t i = 0; name && parameters[i].kind; i++)
        if (parameters[i].name && strcmp(parameters[i].name, name) == 0)
            return call->arguments[i].term ? &call->arguments[i] : NULL;
    return NULL;
}

/* The whole name of a line, for the caller to free. A definition may stand in for a probe. */
static char *find_line(const struct scope *scope, const char *prefix, const char *line,
                       bool *several, struct error *err)
{
    char *name = memory_format("%s%s", prefix, line);

    if (scope_has_name(scope, name))
        return name;

    char *full = probes_find_loosely(scope->probes, name, several, err);

    free(name);
    return full;
}

/* The first line settles what PREFIX stands for, with its scopes and any _ or dot after it. */
static char *complete_prefix(const struct function_call *call, const char *line)
{
    static const char *const joiners[] = { "", "_", "." };
    const char *typed = call->arguments[0].text;
    struct error first = { 0 };
    bool several = false;
    char *full = NULL;

    for (size_t i = 0; !full && !several && i < COUNT_OF(joiners); i++) {
        char *prefix = memory_format("%s%s", typed, joiners[i]);

        full = find_line(call->scope, prefix, line, &several, call->err);
        first = i == 0 || several ? *call->err : first;
        free(prefix);
    }
    if (full)
        full[strlen(full) - MIN(strlen(full), strlen(line))] = '\0';
    else
        error_set(call->err, "%s() takes what stands before \"%s\" in the port's names, but %s",
                  call->function->name, line, first.text);
    return full;
}

static bool compile_prefixed(const struct function_call *call, const char *prefix,
                             const struct bus_line *line, struct node_word *out)
{
    char *name = find_line(call->scope, prefix, line->name, &(bool){ false }, NULL);
    bool there = name && strlen(name) == strlen(prefix) + strlen(line->name);
    bool ok = there ? compiler_wide_value(call->compiler, name, out, call->err)
                    : !line->required ||
                          FAIL(call->err,
                               "%s() needs the line \"%.200s%s\"; dump it, or if it has another "
                               "name, define this one in the library",
                               call->function->name, prefix, line->name);

    if (!there)
        out->width = 0;
    free(name);
    return ok;
}

/* Without `reset:`, it is AXI's own: that of the port, or else that of the port's scope. */
static bool compile_reset(const struct function_call *call, const char *prefix,
                          struct node_word *out)
{
    static const struct bus_line line = { .name = "aresetn" };
    const char *dot = strrchr(prefix, '.');
    char *scope = memory_format("%.*s", dot ? (int)(dot + 1 - prefix) : 0, prefix);
    bool ok = compile_prefixed(call, prefix, &line, out) &&
              (out->width > 0 || compile_prefixed(call, scope, &line, out));

    if (ok && out->width > 0)
        out->bits[0] = circuit_not(call->circuit, out->bits[0]);
    free(scope);
    return ok;
}

static bool add_lines(const struct function_call *call, struct bus_use *use, node_list *nodes)
{
    const struct argument *placed = call->arguments;
    struct node_word *found = NEW(struct node_word);
    char *prefix = NULL;
    bool ok = true;

    for (size_t i = 0; ok && i < bus_line_count(use->config.bus); i++) {
        const struct bus_line *line = &use->config.bus->lines[i];
        const struct argument *given =
            line->positional ? placed++ : find_argument(call, line->name);
        const struct node_word *word = given ? given->word : found;

        found->width = 0;
        if (line->prefixed)
            ok = (prefix || (prefix = complete_prefix(call, line->name))) &&
                 compile_prefixed(call, prefix, line, found);
        else if (prefix && !given && i == AXI_RESET)
            ok = compile_reset(call, prefix, found);
        if (given)
            words_add(&use->lines, given->term->source);
        use->config.widths[i] = (uint16_t)word->width;
        for (size_t bit = 0; bit < word->width; bit++)
            ARRAY_PUSH(*nodes, word->bits[bit]);
    }
    free(prefix);
    free(found);
    return ok;
}

static bool read_settings(const struct function_call *call, struct bus_config *config)
{
    const struct bus_info *bus = config->bus;

    for (size_t i = 0; i < bus_setting_count(bus); i++) {
        const struct argument *given = find_argument(call, bus->settings[i].name);

        if (!bus_parse_setting(config, i, given ? given->text : NULL, &call->scope->timebase,
                               call->err))
            return false;
    }
    if (bus->clocked && config->widths[BUS_CLOCK] == 0 && !call->scope->timebase.cycles)
        return FAIL(call->err,
                    "%s() needs its clock; add \"clock: CLK\" to it, or give --clock CLK",
                    bus->name);
    return bus_check(config, call->err);
}

static char *call_text(const struct function_call *call)
{
    struct buffer text = { 0 };

    for (size_t i = 0; call->function->parameters[i].kind; i++) {
        const char *name = call->function->parameters[i].name;

        if (call->arguments[i].term)
            buffer_printf(&text, "%s%s%s%s%s", i ? "" : call->function->name, i ? ", " : "(",
                          name ? name : "", name ? ": " : "", call->arguments[i].term->source);
    }
    buffer_add_text(&text, ")");
    return buffer_text(&text);
}

static bool refuse_field(const struct function_call *call, const struct bus_config *config)
{
    const struct bus_info *bus = config->bus;
    struct buffer names = { 0 };

    for (size_t i = 0; i < bus_field_count(bus); i++)
        if (bus_field_width(config, i) > 0)
            buffer_printf(&names, " %s", bus->fields[i].name);
    error_set(
        call->err, "%s%s() has no field \"%.60s\"%s; name one of%s",
        bus_find_field(bus, call->field) < 0 ? "" : "this ", bus->name, call->field,
        bus_find_field(bus, call->field) < 0 ? "" : ", as that line is left out or is over 64 bits",
        buffer_text(&names));
    buffer_free(&names);
    return false;
}

static bool compile_field(const struct function_call *call, const struct bus_config *config,
                          uint16_t bus, struct node_word *out)
{
    int found = call->field ? bus_find_field(config->bus, call->field) : BUS_BUSY;

    if (found < 0 || bus_field_width(config, (size_t)found) == 0)
        return refuse_field(call, config);

    size_t field = (size_t)found;
    enum bus_field_kind kind = config->bus->fields[field].kind;

    if (kind == BUS_FIELD_LEVEL && field == BUS_BUSY) {
        out->bits[0] = bus;
        return true;
    }

    uint16_t strobe =
        kind == BUS_FIELD_LEVEL || kind == BUS_FIELD_GAUGE
            ? ISA_LOW
            : circuit_node(call->circuit, INSTRUCTION(STROBE, 0, bus, field), NULL, 0);

    if (kind == BUS_FIELD_PULSE) {
        out->bits[0] = strobe;
        return true;
    }
    out->width = bus_field_width(config, field);
    out->word = out->width > 1;
    out->strobe = strobe;
    for (size_t i = 0; i < out->width; i++)
        out->bits[i] = circuit_node(call->circuit,
                                    INSTRUCTION(FIELD, 0, bus, field, out->width - 1 - i), NULL, 0);
    for (size_t i = 0; i < out->width && strobe != ISA_LOW; i++)
        out->bits[i] = logic_once_given(call->circuit, out->bits[i], strobe);
    return true;
}

static bool compile_bus(const struct function_call *call, struct node_word *out)
{
    struct bus_use use = { .config = { .bus = call->function->data, .base = call->scope->timebase },
                           .text = call_text(call) };
    node_list lines = { 0 };
    bool ok = add_lines(call, &use, &lines) && read_settings(call, &use.config) &&
              (lines.count <= ISA_LINES ||
               FAIL(call->err, "a bus has up to %d lines; leave its data out", ISA_LINES));

    ok = ok && compile_field(call, &use.config, circuit_bus(call->circuit, &use, &lines), out);
    bus_use_free(&use);
    free(lines.items);
    return ok;
}

/* Adds it to the row, and to the synopsis as `form`. */
static void add_parameter(struct function *row, struct buffer *synopsis, struct parameter parameter,
                          const char *form)
{
    size_t count = 0;

    while (row->parameters[count].kind)
        count++;
    row->parameters[count] = parameter;
    buffer_printf(synopsis, "%s%s%s%s", count ? ", " : "(", parameter.name ? parameter.name : "",
                  parameter.name ? ": " : "", form);
}

static void add_setting(struct function *row, struct buffer *synopsis,
                        const struct bus_setting *setting)
{
    static const struct {
        enum parameter_kind kind;
        const char *form;
    } kinds[] = { [BUS_SETTING_RATE] = { PARAMETER_RATE, "RATE" },
                  [BUS_SETTING_TIME] = { PARAMETER_TIME, "TIME" },
                  [BUS_SETTING_NUMBER] = { PARAMETER_NUMBER, "N" },
                  [BUS_SETTING_CHOICE] = { PARAMETER_TEXT, "" } };
    struct buffer list = { 0 };

    for (const char *const *choice = setting->choices; *choice; choice++)
        buffer_printf(&list, "%s%s", list.size ? "|" : "", *choice);

    const char *choices = list.size ? buffer_text(&list) : NULL;

    add_parameter(row, synopsis,
                  (struct parameter){ .kind = kinds[setting->kind].kind,
                                      .name = setting->name,
                                      .required = setting->required,
                                      .least = setting->least,
                                      .most = setting->most,
                                      .choices = choices },
                  choices           ? choices
                  : setting->preset ? setting->preset
                                    : kinds[setting->kind].form);
}

static struct function row_of(const struct bus_info *bus)
{
    struct function row = { bus->name, GIVES_FIELDS, compile_bus, NULL, bus->summary, .data = bus };
    struct buffer synopsis = { 0 };

    buffer_add_text(&synopsis, bus->name);
    for (const struct bus_line *line = bus->lines; line->name; line++) {
        if (line->positional)
            add_parameter(&row, &synopsis, (struct parameter){ .kind = PARAMETER_SIGNAL },
                          line->name);
        else if (line->prefixed && !row.parameters[0].kind)
            add_parameter(&row, &synopsis, (struct parameter){ .kind = PARAMETER_TEXT }, "PREFIX");
    }
    for (const struct bus_line *line = bus->lines; line->name; line++)
        if (!line->positional && !line->prefixed)
            add_parameter(
                &row, &synopsis,
                (struct parameter){ line->width_max > 1 ? PARAMETER_WIDE : PARAMETER_SIGNAL,
                                    .name = line->name },
                line->width_max > 1 ? "W" : "S");
    for (size_t i = 0; i < bus_setting_count(bus); i++)
        if (bus->settings[i].name)
            add_setting(&row, &synopsis, &bus->settings[i]);
    buffer_add_text(&synopsis, ")");
    row.synopsis = buffer_text(&synopsis);
    return row;
}

const struct function *bus_functions(void)
{
    static struct function *rows;

    if (!rows) {
        rows = memory_new(bus_table_size + 1, sizeof *rows);
        for (size_t i = 0; i < bus_table_size; i++)
            rows[i] = row_of(&bus_table[i]);
    }
    return rows;
}
