#include "pdu/client/unknowns.h"

enum { NAMES_SHOWN = 6 };

bool unknowns_set_up(struct unknowns *unknowns, struct feed *feed, uint16_t unit)
{
    pin_list connected = { 0 };
    node_list twins = { 0 };

    circuit_list_probes(feed->circuit, &connected);
    for (size_t i = 0; i < connected.count; i++) {
        uint16_t twin = circuit_unknown(feed->circuit, feed->probes, connected.items[i]);

        if (twin != ISA_LOW) {
            ARRAY_PUSH(twins, twin);
            ARRAY_PUSH(unknowns->pins, connected.items[i]);
        }
    }
    unknowns->unit = unit;
    if (twins.count > 0)
        instruction_encode_list(feed_code(feed), INSTRUCTION(COUNTERS, unit), twins.items,
                                twins.count);
    free(connected.items);
    free(twins.items);
    return unknowns->pins.count > 0;
}

/* Bits of one vector that were unknown for equally long are told of together. */
static size_t run_length(const struct unknowns *unknowns, const struct count *lines, size_t first)
{
    size_t end = first + 1;

    while (end < unknowns->pins.count &&
           unknowns->pins.items[end].entry == unknowns->pins.items[first].entry &&
           lines[end].active == lines[first].active)
        end++;
    return end - first;
}

bool unknowns_take(const struct unknowns *unknowns, const struct feed *feed,
                   const struct record *record)
{
    if (record->type != RECORD_COUNTS || record->unit != unknowns->unit ||
        record->counts.count != unknowns->pins.count)
        return false;

    const struct timebase *base = &feed->info.timebase;
    const struct count *lines = record->counts.lines;
    struct buffer list = { 0 };
    struct buffer name = { 0 };
    size_t named = 0;
    size_t more = 0;

    for (size_t i = 0, run = 0; i < unknowns->pins.count; i += run) {
        run = run_length(unknowns, lines, i);
        if (lines[i].active > 0 && named == NAMES_SHOWN)
            more += run;
        if (lines[i].active == 0 || named == NAMES_SHOWN)
            continue;
        buffer_add_text(&list, named++ ? ", " : "");
        if (run > 1)
            buffer_printf(&list, "%zu bits of %.120s", run,
                          probes_entry(feed->probes, unknowns->pins.items[i].entry)->name);
        else
            buffer_printf(&list, "%.120s",
                          probes_name(feed->probes, unknowns->pins.items[i], &name));
        buffer_printf(&list, " for %s",
                      timebase_label(base, timebase_length(base, lines[i].active), 6).text);
    }
    if (more > 0)
        buffer_printf(&list, ", and %zu more", more);
    if (named > 0)
        notes_say(feed->listener.notes, "unknown (x or z), and counted as low: %s",
                  buffer_text(&list));
    buffer_free(&list);
    buffer_free(&name);
    return true;
}

void unknowns_free(struct unknowns *unknowns)
{
    free(unknowns->pins.items);
}
