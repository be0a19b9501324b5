/* pdu nodes: who is in a fleet. */
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "pdu/commands/command.h"
#include "pdu/measure/nodes.h"
#include "pdu/output/messages.h"

static char *join(const word_list *words)
{
    struct buffer text = { 0 };

    for (size_t i = 0; i < words->count; i++)
        words_quote(&text, words->items[i]);
    return buffer_text(&text);
}

static void write_row(struct row row, const struct node *node)
{
    char *groups = join(&node->groups);
    char *offers = join(&node->offers);

    row_begin(&row, "node");
    row_text(&row, "name", node->name);
    row_text(&row, "state", node->stale ? "stale" : "live");
    row_text(&row, "source", node->source);
    row_text(&row, "groups", groups);
    row_text(&row, "offers", offers);
    row_end(&row);
    free(groups);
    free(offers);
}

static void add_line(struct buffer *out, const char *what, char *text)
{
    if (*text) {
        buffer_printf(out, "  %s", what);
        text_add_safe(out, text, false);
        buffer_add_text(out, "\n");
    }
    free(text);
}

static void write_text(struct buffer *out, const struct node *node)
{
    buffer_printf(out, "%s: %s, on ", node->name, node->stale ? "stale" : "live");
    text_add_safe(out, node->source, false);
    buffer_add_text(out, "\n");
    add_line(out, "groups: ", join(&node->groups));
    add_line(out, "offers: ", join(&node->offers));
    for (size_t i = 0; i < node->displays.count; i++)
        if (node->displays.items[i].plan)
            add_line(out, "", display_text(&node->displays.items[i].plan->display));
}

static enum verdict run(const struct invocation *call, struct error *err)
{
    struct output *output =
        output_new(call->options[OPTION_FORMAT], STDOUT_FILENO, &messages_notes);
    struct origin *origin = command_open(call, call->arguments.items[1], NULL, ORIGIN_FLEET, err);
    bool ok = origin && nodes_catch_up(origin, err);

    if (ok && output->class == &csv_output)
        write_row(output_header(output),
                  &(struct node){ .name = (char[]){ "" }, .source = (char[]){ "" } });
    for (size_t i = 0; ok && i < nodes_count(origin); i++) {
        const struct node *node = nodes_at(origin, i);

        if (node->source && output->class == &text_output)
            write_text(&output->text, node);
        else if (node->source)
            write_row(output_row(output), node);
    }
    if (ok && nodes_count(origin) == 0)
        notes_say(&messages_notes, "no node has published lately; \"pdu publish\" starts one");
    origin_close(origin);
    return command_finish(output, ok, err);
}

const struct command nodes_command = {
    .name = "nodes",
    .synopsis = "nats://SERVER",
    .summary = "who is in the fleet, and what each publishes",
    .example = "pdu nodes nats://lab1:4222,since=1h",
    .least = 1,
    .most = 1,
    .groups = GROUP_FORMAT,
    .run = run,
};
