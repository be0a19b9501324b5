/* The command that shows a worst case: its waveform, captured or kept, or its place on a diskette.
 */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "pdu/measure/gates/gates.h"
#include "pdu/os/shell_quote.h"

enum { MARGIN_TICKS_MIN = 10, FEMTO = -15 };

/* `count` times ten to the `power` seconds or cycles, written out exactly. */
static void add_time(struct buffer *out, const char *option, const struct timebase *base,
                     double count, int power)
{
    static const char *const units[] = { "fs", "ps", "ns", "us", "ms", "s" };

    for (; power < 0 && fmod(count, 10) == 0; power++)
        count /= 10;

    int unit = MIN(power - FEMTO, -FEMTO) / 3;

    buffer_printf(out, " %s %.0f%s", option, count * pow(10, power - FEMTO - 3 * unit),
                  base->cycles ? "" : units[unit]);
}

/* Round times, with a margin on each side. */
static void add_window(struct buffer *out, const struct timebase *base, struct time_range time)
{
    double margin = timebase_length(base, MAX((time.end - time.start) / 10, MARGIN_TICKS_MIN));
    int power = MAX((int)floor(log10(margin)), FEMTO);
    double step = pow(10, power);
    double first = fmax(floor((timebase_length(base, time.start) - margin) / step), 0);
    double last = ceil((timebase_length(base, time.end) + margin) / step);

    if (first > 0)
        add_time(out, "--start", base, first, power);
    add_time(out, "--for", base, last - first, power);
}

static void add_capture(struct buffer *out, const struct gates *gates,
                        const struct evidence *evidence)
{
    const word_list *signals = evidence->signals;
    bool dashes = *evidence->source == '-';

    buffer_add_text(out, "pdu capture");
    add_window(out, evidence->clock ? &timebase_cycles : &evidence->info->timebase, evidence->time);
    if (evidence->clock) {
        buffer_add_text(out, " --clock");
        shell_quote(out, evidence->clock);
    }
    for (size_t i = 0; i < gates->reading.count; i++)
        shell_quote(out, gates->reading.items[i]);
    for (size_t i = 0; signals && i < signals->count; i++)
        dashes |= *signals->items[i] == '-';
    buffer_add_text(out, dashes ? " --" : "");
    shell_quote(out, evidence->source);
    buffer_printf(out, " failure-%zu.vcd", gates->commands + 1);
    for (size_t i = 0; signals && i < signals->count; i++)
        shell_quote(out, signals->items[i]);
}

/* Rounded up, since --seek rounds down to a tick. */
static void add_playback(struct buffer *out, const struct evidence *evidence)
{
    const struct timebase *base = &evidence->info->timebase;
    double tick = timebase_length(base, 1);
    int power = MAX((int)floor(log10(tick)), FEMTO);
    double steps = timebase_time(base, evidence->filed) / pow(10, power);

    buffer_add_text(out, "pdu play");
    add_time(out, "--seek", base, ceil(steps - 1e-3) + 0.0, power);
    buffer_add_text(out, *evidence->source == '-' ? " --" : "");
    shell_quote(out, evidence->source);
}

/* Round times again, about its middle. */
static void add_wave(struct buffer *out, const char *diskette, const struct evidence *evidence)
{
    const struct timebase *base = &evidence->info->timebase;
    uint64_t length = evidence->time.end - evidence->time.start;
    double span = timebase_length(base, MAX(length + length / 4, UINT64_C(2) * MARGIN_TICKS_MIN));
    int power = MAX((int)floor(log10(span)) - 1, FEMTO);

    buffer_add_text(out, "pdu wave");
    add_time(out, "--at", base,
             round(timebase_time(base, evidence->time.start + length / 2) / pow(10, power)) + 0.0,
             power);
    add_time(out, "--span", base, ceil(span / pow(10, power)), power);
    buffer_add_text(out, *diskette == '-' ? " --" : "");
    shell_quote(out, diskette);
}

static bool can_be_read_again(const struct evidence *evidence)
{
    enum source_kind kind = evidence->info->kind;

    return (kind == SOURCE_FILE || kind == SOURCE_SIMULATED) &&
           !text_is_one_of(evidence->source, "- file:- /dev/stdin") &&
           !text_starts_with(evidence->source, "/dev/fd/");
}

void gates_show(struct gates *gates, struct gate *gate, const struct evidence *evidence)
{
    struct buffer command = { 0 };

    if (evidence->recorded && evidence->filed != TICK_NEVER)
        add_playback(&command, evidence);
    else if (!evidence->recorded && can_be_read_again(evidence))
        add_capture(&command, gates, evidence);
    else if (gates->diskette && !evidence->clock)
        add_wave(&command, gates->diskette, evidence);
    else
        return;
    gates->commands++;
    free(gate->command);
    gate->command = buffer_text(&command);
}
