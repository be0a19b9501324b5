/* 1-Wire has fixed times: a reset, a device's presence pulse, and slots with short and long lows.
 */
#include <string.h>

#include "signals-lib/scan/finders.h"

/* In microseconds, as the decoder has them or with room for slow masters. */
enum { RESET_MIN = 400, PRESENCE_WAIT_MAX = 70, PRESENCE_MIN = 50, PRESENCE_MAX = 300 };
enum { ONE_MAX = 15, ZERO_MAX = 140, SLOT_MIN = 55 };

struct lows {
    size_t presences, slots, others;
    size_t commands, rom_commands; /* first bytes after a presence pulse */
    bool overdrive;
};

/* The first byte after a reset addresses the devices, in one of a few ways. */
static void take_command(struct lows *tally, uint8_t command)
{
    static const uint8_t known[] = { 0x0f, 0x33, 0x3c, 0x55, 0x69, 0xa5, 0xcc, 0xec, 0xf0 };

    tally->commands++;
    tally->rom_commands += memchr(known, command, sizeof known) != NULL;
    tally->overdrive |= command == 0x3c || command == 0x69;
}

static struct lows tally_of(const struct scan_line *line, double microsecond)
{
    struct lows tally = { 0 };
    unsigned command = 0;
    unsigned wanted = 0; /* bits of the command */
    bool after_reset = false;

    for (size_t i = !line->starts_high; i + 1 < line->edges.count; i += 2) {
        double low = (double)line_run(line, i) / microsecond;
        double before = i > 0 ? (double)line_run(line, i - 1) / microsecond : RESET_MIN;
        double after =
            i + 2 < line->edges.count ? (double)line_run(line, i + 1) / microsecond : SLOT_MIN;

        if (low >= RESET_MIN) {
            wanted = 0;
        } else if (after_reset && before <= PRESENCE_WAIT_MAX && low >= PRESENCE_MIN &&
                   low <= PRESENCE_MAX) {
            tally.presences++;
            wanted = 8;
        } else if (low <= ZERO_MAX && low + after >= SLOT_MIN) {
            tally.slots++;
            command = command >> 1 | (low < ONE_MAX ? 0x80U : 0);
            if (wanted > 0 && --wanted == 0)
                take_command(&tally, (uint8_t)command);
        } else {
            tally.others++;
        }
        after_reset = low >= RESET_MIN;
    }
    return tally;
}

static bool has_both_slots(const struct scan_line *line, double microsecond)
{
    size_t lows = 0;
    size_t ones = 0;

    for (size_t i = !line->starts_high; i + 1 < line->edges.count; i += 2, lows++)
        ones += (double)line_run(line, i) < ONE_MAX * microsecond;
    return ones > lows / 50 && ones < lows;
}

void find_onewire(const struct finder *finder, size_t place)
{
    size_t index = finder->lively.items[place];
    const struct scan_line *line = finder_line(finder, index);
    double microsecond = stretch_ticks(finder->stretch, 1e-6);

    if (finder->stretch->base.cycles || microsecond < 0.1)
        return;

    struct lows tally = tally_of(line, microsecond);
    bool addressed = tally.rom_commands > 0 && 2 * tally.rom_commands >= tally.commands &&
                     (tally.overdrive || tally.others <= tally.slots / 2);
    bool tidy = tally.commands > 0 && tally.others <= tally.slots / 20;

    if ((addressed || tidy) && has_both_slots(line, microsecond))
        finding_add_line(
            finder_add(finder, "onewire",
                       memory_text(tally.overdrive && tally.others > 0 ? "onewire, with overdrive"
                                                                       : "onewire"),
                       memory_format("onewire(%s)", line->term)),
            index);
}
