#include "pdu/lang/runtime/call_display.h"

#include <string.h>

#include "pdu/lang/compile/arguments.h"
#include "pdu/lang/vm/show.h"

enum { MEASURES_MAX = 32 };

static struct signal *take_signal(struct call *call, struct value value,
                                  const struct display *display)
{
    struct signal *signal = signals_of(call->runtime->signals, value, call->err);

    if (signal)
        signal->looked_at = true;
    if (signal && call->place && !display->options[DISPLAY_CLOCK])
        recycling_note_measured(call->runtime, signal);
    return signal;
}

static bool add_values(struct call *call, size_t index, enum display_option option,
                       struct display *display)
{
    size_t count = 0;
    const struct value *items = call_items(call, index, &count);

    for (size_t i = 0; i < count; i++) {
        struct signal *signal = take_signal(call, items[i], display);

        if (!signal || !display_add(display, option, signal->text, call->err))
            return false;
    }
    return true;
}

/* An argument such as bin_start: 1ms becomes the option --bin-start 1ms. */
static bool set_option(struct call *call, size_t index, enum display_option option,
                       struct display *display)
{
    struct runtime *runtime = call->runtime;
    struct value arg = call->args[index];
    const struct scale *scale = display->options[DISPLAY_CLOCK] ? &scale_cycles : &runtime->scale;
    struct buffer text = { 0 };
    struct label time = { "" };

    if (arg.type == TYPE_SIGNAL ||
        (arg.type == TYPE_STRING && strchr("sw", builtin_letter(call->builtin, index))))
        take_signal(call, arg, display);
    if (!display_option_table[option].value)
        return call_needs(call, index, TYPE_TRUTH) &&
               display_set(display, option, arg.truth ? "" : NULL, call->err);

    if (display_option_table[option].repeats && arg.type == TYPE_LIST)
        return add_values(call, index, option, display);
    if (display->options[DISPLAY_DUTY] && arg.type == TYPE_REAL &&
        display_option_takes(option, "TIME"))
        return display_set(display, option, label_printf("%.12g%%", 100 * arg.real).text,
                           call->err);

    bool timed = builtin_letter(call->builtin, index) == 'd';
    bool ok = (timed ? scale_typed(scale, arg, &time, call->err)
                     : show_value(&text, arg, &runtime->scale, call->err)) &&
              display_set(display, option, timed ? time.text : buffer_text(&text), call->err);

    buffer_free(&text);
    return ok;
}

/* DISPLAY_OPTIONS for an argument that is none, or was left out. */
static enum display_option option_of(const struct call *call, size_t index, enum display_kind kind)
{
    if (call->args[index].type == TYPE_UNSET)
        return DISPLAY_OPTIONS;

    struct label name = arguments_name(call->builtin, index, call->count);

    name.text[strcspn(name.text, "_")] = strchr(name.text, '_') ? '-' : '\0';
    return display_find_option(kind, name.text);
}

/* The clock comes first, since it decides what the times mean. */
static bool set_options(struct call *call, bool clock, struct display *display)
{
    for (size_t i = 1; i < call->count; i++) {
        enum display_option option = option_of(call, i, display->kind);

        if (option != DISPLAY_OPTIONS && (option == DISPLAY_CLOCK) == clock &&
            !set_option(call, i, option, display))
            return false;
    }
    return call->runtime->wires || !display->options[DISPLAY_CLOCK] ||
           FAIL(call->err, "clock: needs wires, and this source holds only results");
}

static bool fill(struct call *call, const struct value *signals, size_t count,
                 struct display *display)
{
    if (!set_options(call, true, display))
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct signal *signal = take_signal(call, signals[i], display);

        if (!signal)
            return false;
        words_add(&display->signals, signal->text);
    }
    return set_options(call, false, display);
}

bool call_displays(struct call *call, const struct value *signals, size_t count, display_list *out)
{
    enum display_kind kind = display_find_kind(builtin_last_word(call->builtin));
    size_t each = measurements[kind]->arguments == ARGUMENTS_ONE ? 1 : count;

    if (count > each * MEASURES_MAX)
        return FAIL(call->err, "%s takes up to %d signals at once; split the list",
                    measurements[kind]->name, MEASURES_MAX);
    for (size_t i = 0; i < count; i += each) {
        ARRAY_PUSH(*out, { .kind = kind });
        if (!fill(call, signals + i, each, &out->items[out->count - 1]))
            return false;
    }
    return true;
}

void call_displays_free(display_list *displays)
{
    for (size_t i = 0; i < displays->count; i++)
        display_free(&displays->items[i]);
    free(displays->items);
}
