/* The built-ins that reach outside: the terminal, the console and files. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/lines.h"
#include "base/text.h"
#include "frames/screen.h"
#include "pdu/lang/runtime/headless_displays.h"
#include "pdu/lang/runtime/program_evidence.h"
#include "pdu/lang/vm/show.h"
#include "pdu/os/output_file.h"

/* The arguments from `first` on, with a space between them. */
static bool show_arguments(struct call *call, size_t first, struct buffer *out)
{
    for (size_t i = first; i < call->count && call->args[i].type != TYPE_UNSET; i++) {
        buffer_add_text(out, i > first ? " " : "");
        if (!show_value(out, call->args[i], &call->runtime->scale, call->err))
            return false;
    }
    return true;
}

static bool say(struct call *call, uint64_t tick)
{
    struct runtime *runtime = call->runtime;
    struct buffer text = { 0 };
    bool ok = show_arguments(call, 0, &text);

    if (ok)
        runtime->settings.host.print(runtime->settings.host.context, buffer_text(&text), tick);
    if (ok && tick != TICK_NEVER && runtime->headless)
        headless_displays_alert(runtime->headless, tick, buffer_text(&text));
    if (ok && tick != TICK_NEVER)
        program_evidence_note(runtime, MOMENT_ALERT, NULL, buffer_text(&text),
                              (struct time_range){ tick, tick });
    buffer_free(&text);
    return ok;
}

BUILTIN(print)
{
    return say(call, TICK_NEVER);
}

BUILTIN(echo)
{
    return call->args[0].type == TYPE_NONE || say(call, TICK_NEVER);
}

BUILTIN(alert)
{
    return say(call, call->runtime->now);
}

BUILTIN(exit)
{
    i128 status = 0;

    if (call->args[0].type != TYPE_UNSET &&
        (!value_to_whole(call->args[0], &status) || status < 0 || status > UINT8_MAX))
        return FAIL(call->err, "an exit status is a whole number from 0 to 255");
    if (status != 0)
        call->runtime->exit_status = (int)status;
    return call_halts(call, HALT_EXIT);
}

BUILTIN(args)
{
    const word_list *arguments = call->runtime->settings.arguments;

    call->result = value_list();
    for (size_t i = 0; arguments && i < arguments->count; i++)
        value_add(call->result, value_string(arguments->items[i]));
    return true;
}

static bool follow_reply(struct call *call, enum reply reply)
{
    return reply == REPLY_DONE || call_halts(call, reply == REPLY_LATER ? HALT_AGAIN : HALT_FAULT);
}

BUILTIN(input)
{
    const struct host *host = &call->runtime->settings.host;
    struct buffer question = { 0 };
    char *line = NULL;
    bool ok =
        show_arguments(call, 0, &question) &&
        follow_reply(call, host->input(host->context, buffer_text(&question), &line, call->err));

    if (line)
        call->result = value_string(line);
    free(line);
    buffer_free(&question);
    return ok;
}

bool call_order(struct call *call, const char *line)
{
    const struct host *host = &call->runtime->settings.host;

    if (host->order)
        return follow_reply(call, host->order(host->context, line, call->err));
    return call_settle(call) && headless_displays_obey(call->runtime->headless, line, call->err);
}

static bool print_frame(struct call *call, const char *name)
{
    const struct host *host = &call->runtime->settings.host;
    struct buffer text = { 0 };
    bool ok = host->frame
                  ? host->frame(host->context, name, &text, call->err)
                  : headless_displays_print(call->runtime->headless, name, &text, call->err);

    while (text.size > 0 && text.bytes[text.size - 1] == '\n')
        text.size--;
    if (ok)
        host->print(host->context, buffer_text(&text), TICK_NEVER);
    buffer_free(&text);
    return ok;
}

/* `show` and `print frame`. Without a screen there is nothing to show on. */
BUILTIN(frame)
{
    struct buffer name = { 0 };
    bool ok = show_arguments(call, 0, &name) &&
              (frame_find(buffer_text(&name)) < FRAMES ||
               FAIL(call->err,
                    "there is no frame \"%.40s\"; give a number from 1 to %d, or a "
                    "name such as activity",
                    buffer_text(&name), FRAMES));

    if (ok && strcmp(call->builtin->name, "show") != 0)
        ok = print_frame(call, buffer_text(&name));
    else if (ok && call->runtime->settings.host.order)
        ok = call_order(call, label_printf("show %.40s", buffer_text(&name)).text);
    buffer_free(&name);
    return ok;
}

BUILTIN(order)
{
    return call_needs(call, 0, TYPE_STRING) && call_order(call, call->args[0].string->text);
}

BUILTIN(trigger)
{
    return call_order(call, "trigger");
}

BUILTIN(record)
{
    struct buffer line = { 0 };

    if (call->args[0].type != TYPE_NONE && !call_needs(call, 0, TYPE_STRING))
        return false;
    buffer_add_text(&line, "record");
    words_quote(&line, call->args[0].type == TYPE_NONE ? "none" : call->args[0].string->text);

    bool ok = call_order(call, buffer_text(&line));

    buffer_free(&line);
    return ok;
}

BUILTIN(read_file)
{
    char *text = call_needs(call, 0, TYPE_STRING)
                     ? lines_read_file(call->args[0].string->text, call->err)
                     : NULL;
    bool whole = strcmp(call->builtin->name, "read_file") == 0;
    bool ok = text != NULL;

    if (text)
        call->result = whole ? value_string(text) : value_list();
    for (char *rest = text; ok && !whole && rest && *rest;) {
        value_add(call->result, value_string(lines_next(&rest)));
        ok = value_check_memory(0, call->err);
    }
    free(text);
    return ok;
}

BUILTIN(write_file)
{
    struct buffer text = { 0 };

    if (!call_needs(call, 0, TYPE_STRING) || !show_arguments(call, 1, &text)) {
        buffer_free(&text);
        return false;
    }
    if (text.size > 0 && text.bytes[text.size - 1] != '\n')
        buffer_add_text(&text, "\n");

    bool ok = output_file_put(call->args[0].string->text, buffer_text(&text),
                              strcmp(call->builtin->name, "append_file") == 0, call->err);

    buffer_free(&text);
    return ok;
}
