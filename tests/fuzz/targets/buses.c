/*
 * Waves for a decoder: a byte that picks the bus, 2 for each of its settings, 2 that leave lines
 * out and 2 that place a gap; then pairs of a length and the lines that change after it. Whatever
 * they are, the records must not depend on how the source is cut into blocks.
 */
#include "tests/fuzz/fuzz.h"
#include "tests/support/bus_rig.h"
#include "tests/support/chance.h"

enum { TICKS_MAX = 20000, SEED_CHANGES = 600 };

static struct ratio take_setting(const struct bus_setting *setting, uint64_t number)
{
    if (setting->kind == BUS_SETTING_RATE)
        return RATIO(number % 256 + 1, number / 256 + 1);
    if (setting->kind == BUS_SETTING_NUMBER)
        return RATIO(setting->least + number % (setting->most - setting->least + 1U), 1);
    return RATIO(setting->kind == BUS_SETTING_CHOICE ? number % 2 : number % 64 + 1, 1);
}

/* The lines share eight probes, so that words and handshakes move together. */
static void take_bus(struct scanner *input, struct bus_rig *rig)
{
    struct bus_config *config = &rig->config;
    const struct bus_info *bus = &bus_table[scanner_number(input, 1) % bus_table_size];

    config->bus = bus;
    for (size_t i = 0; i < bus_setting_count(bus); i++)
        config->settings[i] = take_setting(&bus->settings[i], scanner_number(input, 2));

    uint64_t absent = scanner_number(input, 2);

    for (size_t i = 0; i < bus_line_count(bus); i++) {
        rig->probes[i] = i % 8;
        if (bus->lines[i].required || !(absent >> i & 1))
            config->widths[i] = (uint16_t)MIN(bus->lines[i].width_max, absent >> 15 ? 70 : 2);
    }
    if (bus->opcode == ISA_SPI && config->widths[SPI_SELECT] > 0)
        config->settings[SPI_IDLE].num = 0;
    rig->clocked = bus->clocked && config->widths[BUS_CLOCK] == 0;
    rig->gap_at = scanner_number(input, 2);
}

static bool run(struct scanner input, struct error *err)
{
    uint64_t *samples = memory_new(TICKS_MAX, sizeof *samples);
    struct bus_rig rig = { .samples = samples, .seed = input.left };
    struct bus_findings found = { 0 };

    take_bus(&input, &rig);
    for (uint64_t levels = 0xff; input.left > 0; levels ^= scanner_number(&input, 1))
        for (uint64_t left = scanner_number(&input, 1); left > 0 && rig.ticks < TICKS_MAX; left--)
            samples[rig.ticks++] = levels;

    bool ok = bus_check(&rig.config, err);

    if (ok) {
        INSIST(bus_rig_run(&rig, &found), "the records depend on the blocks");
        /* One may be done but not over, at the gap and at the end. */
        INSIST(found.count - found.cuts - found.timed <= 2, "the spectrum has other transfers");
        INSIST(found.load <= rig.ticks, "the load is over 100%%");
    }
    bus_findings_free(&found);
    free(samples);
    return ok;
}

static void sow(seed_list *seeds)
{
    struct chance chance = { 1 };

    for (size_t i = 0; i < 4 * bus_table_size; i++) {
        const struct bus_info *bus = &bus_table[i % bus_table_size];
        struct buffer *out = seeds_add(seeds, label_printf("%s-%zu", bus->name, i).text);

        buffer_add_number(out, i, 1);
        for (size_t setting = 0; setting < bus_setting_count(bus); setting++)
            buffer_add_number(out, bus->opcode == ISA_ONEWIRE ? 0x900 : chance_size(&chance, 4), 2);
        buffer_add_number(out, chance_bits(&chance) >> i % 2 * 56, 2);
        buffer_add_number(out, chance_size(&chance, 14), 2);
        for (size_t change = 0; change < SEED_CHANGES; change++) {
            buffer_add_number(out, chance_size(&chance, 6), 1);
            buffer_add_number(out, chance_bits(&chance), 1);
        }
    }
}

const struct target buses_target = { "buses", run, sow };
