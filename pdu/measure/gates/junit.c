/* Gates as JUnit XML: a failure is a <failure>, and what went untested an <error>. */
#include "base/text.h"
#include "pdu/measure/gates/gates.h"

/* XML 1.0 cannot hold most control characters, nor U+FFFE and U+FFFF, even as references. */
static void add_escaped(struct buffer *out, const char *text)
{
    struct buffer safe = { 0 };

    text_add_safe(&safe, text, false);
    for (const char *at = buffer_text(&safe); *at;) {
        uint32_t character = text_next(&at);
        const char *entity = character == '<'   ? "&lt;"
                             : character == '>' ? "&gt;"
                             : character == '&' ? "&amp;"
                             : character == '"' ? "&quot;"
                                                : NULL;

        if (entity)
            buffer_add_text(out, entity);
        else
            text_add(out, (character | 1) == 0xffff ? TEXT_REPLACEMENT : character);
    }
    buffer_free(&safe);
}

static void add_attribute(struct buffer *out, const char *name, const char *value)
{
    buffer_printf(out, " %s=\"", name);
    add_escaped(out, value);
    buffer_add_text(out, "\"");
}

static void add_line(struct buffer *out, const char *line)
{
    if (!line)
        return;
    add_escaped(out, line);
    buffer_add_text(out, "\n");
}

static bool is_error(const struct gate *gate, const char *fault)
{
    return !gate->failed && (fault || gate->outcome == GATE_UNTESTED);
}

static void add_case(struct buffer *out, const struct gate *gate, const char *fault)
{
    const char *element = gate->failed ? "failure" : is_error(gate, fault) ? "error" : NULL;
    size_t findings = gate->failed || !fault ? gate->findings.count : 0;

    buffer_add_text(out, "    <testcase");
    add_attribute(out, "classname", gate->group);
    add_attribute(out, "name", gate->name);
    if (!element) {
        buffer_add_text(out, "/>\n");
        return;
    }
    buffer_printf(out, ">\n      <%s", element);
    add_attribute(out, "message", findings > 0 ? gate->findings.items[0] : fault);
    buffer_add_text(out, ">");
    for (size_t i = 0; i < findings; i++)
        add_line(out, gate->findings.items[i]);
    add_line(out, gate->command);
    add_line(out, fault);
    buffer_printf(out, "</%s>\n    </testcase>\n", element);
}

/* A run that went wrong before it had any gate has one case, so that the file does not pass. */
void gates_add_junit(const struct gates *gates, const char *suite, const char *fault,
                     struct buffer *out)
{
    bool bare = gates->list.count == 0 && fault;
    size_t failures = 0;
    size_t errors = bare;

    for (size_t i = 0; i < gates->list.count; i++) {
        failures += gates->list.items[i]->failed;
        errors += is_error(gates->list.items[i], fault);
    }
    buffer_add_text(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite");
    add_attribute(out, "name", suite);
    buffer_printf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n",
                  gates->list.count + bare, failures, errors);
    for (size_t i = 0; i < gates->list.count; i++)
        add_case(out, gates->list.items[i], fault);
    if (bare)
        add_case(out, &(struct gate){ .group = (char[]){ "pdu" }, .name = (char[]){ "run" } },
                 fault);
    buffer_add_text(out, "  </testsuite>\n</testsuites>\n");
}
