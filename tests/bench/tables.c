/* Tables, as four tools export them, against the speed at which CSV must stream. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/units.h"
#include "tests/bench/bench.h"
#include "tests/support/chance.h"

enum { TABLE_MEGABYTES = 200, LIMIT_MEGABYTES_A_SECOND = 200 };

static const struct {
    const char *head, *options;
    unsigned probes;
} forms[] = {
    [TABLE_CHANGES] = { "Time [s],D0,D1,D2,D3,D4,D5,D6,D7\n", "", 8 },
    [TABLE_SAMPLES] = { "; Samplerate: 20 MHz\nD0,D1,D2,D3,D4,D5,D6,D7\n", "", 8 },
    [TABLE_VOLTS] = { "x-axis,D0,D1\r\nsecond,Volt,Volt\r\n", "--threshold 1.5", 2 },
    [TABLE_CALENDAR] = { "Time [s],D0,D1,D2,D3\n", "", 4 },
};

static void add_row(struct buffer *text, unsigned form, uint64_t ns, unsigned levels,
                    struct chance *chance)
{
    if (form == TABLE_VOLTS)
        buffer_printf(text, "%+.9E,", (double)ns / 1e9);
    else if (form != TABLE_SAMPLES)
        buffer_printf(text, "%s%" PRIu64 ".%09" PRIu64 "%s,",
                      form == TABLE_CALENDAR ? "2026-01-05T09:00:0" : "", ns / 1000000000,
                      ns % 1000000000, form == TABLE_CALENDAR ? "+00:00" : "");
    for (unsigned probe = 0; probe < forms[form].probes; probe++) {
        unsigned level = levels >> probe & 1;

        if (form == TABLE_VOLTS)
            buffer_printf(text, "%+.6E,",
                          3.0 * level + (double)chance_below(chance, 600) / 1e3 - 0.3);
        else
            buffer_add(text, level ? "1," : "0,", 2);
    }
    text->size--;
    buffer_add_text(text, form == TABLE_VOLTS ? "\r\n" : "\n");
}

/* In each row, one probe changes. */
static bool input_table(struct trial *trial, unsigned form, unsigned megabytes, struct error *err)
{
    struct label path = label_printf("%uMB.csv", megabytes);
    FILE *file = fopen(path.text, "wbe");
    struct buffer text = { 0 };
    struct chance chance = { form };
    uint64_t pulses[8] = { 0 };
    unsigned levels = 0;

    buffer_add_text(&text, forms[form].head);
    add_row(&text, form, 0, levels, &chance);
    for (uint64_t ns = 50, size = 0; file && size < megabytes * UINT64_C(1000000); ns += 50) {
        uint64_t probe = chance_below(&chance, forms[form].probes);

        levels ^= 1U << probe;
        pulses[probe] += levels >> probe & 1;
        add_row(&text, form, ns, levels, &chance);
        size += text.size;
        fwrite(text.bytes, 1, text.size, file);
        text.size = 0;
    }
    buffer_free(&text);
    trial_add(trial, "pdu activity %s %s --format csv", path.text, forms[form].options);
    for (unsigned probe = 0; probe < forms[form].probes; probe++)
        trial_expect(trial, label_printf("D%u", probe).text, pulses[probe], pulses[probe]);

    bool written = file && fflush(file) == 0 && !ferror(file) && fsync(fileno(file)) == 0;

    return (file && fclose(file) == 0 && written) ||
           FAIL(err, "cannot write %s: %s; set TMPDIR to a folder with 1 GB free", path.text,
                strerror(errno));
}

bool table_speed(struct contest *contest, unsigned form, struct error *err)
{
    contest->peer.seconds = (double)TABLE_MEGABYTES / LIMIT_MEGABYTES_A_SECOND;
    return input_table(&contest->ours, form, TABLE_MEGABYTES, err);
}

bool table_memory(struct contest *contest, unsigned form, struct error *err)
{
    return input_table(&contest->ours, form, TABLE_MEGABYTES, err) &&
           input_table(&contest->peer, form, TABLE_MEGABYTES / 10, err);
}
