/*
 * A bus's operands are its node, its settings, and if any line may be left out or be a word,
 * `widths`: a byte for each such line, the first lowest. The last line takes the rest of the list.
 */
#include "isa/bus.h"

#include <string.h>

const struct bus_info *bus_find(const char *name)
{
    for (size_t i = 0; i < bus_table_size; i++)
        if (strcmp(bus_table[i].name, name) == 0)
            return &bus_table[i];
    return NULL;
}

const struct bus_info *bus_find_opcode(enum isa_opcode opcode)
{
    for (size_t i = 0; i < bus_table_size; i++)
        if (bus_table[i].opcode == opcode)
            return &bus_table[i];
    return NULL;
}

size_t bus_line_count(const struct bus_info *bus)
{
    size_t count = 0;

    while (bus->lines[count].name)
        count++;
    return count;
}

size_t bus_setting_count(const struct bus_info *bus)
{
    size_t count = 0;

    while (bus->settings[count].name || bus->settings[count].preset)
        count++;
    return count;
}

size_t bus_field_count(const struct bus_info *bus)
{
    size_t count = 0;

    while (bus->fields[count].name)
        count++;
    return count;
}

int bus_find_field(const struct bus_info *bus, const char *name)
{
    for (int i = 0; bus->fields[i].name; i++)
        if (strcmp(bus->fields[i].name, name) == 0)
            return i;
    return -1;
}

static bool parse_rate(const char *text, const struct timebase *base, struct ratio *ticks,
                       struct error *err)
{
    struct ratio rate;

    if (base->cycles)
        return FAIL(err, "this bus needs time in seconds; leave out --clock, or give --rate");
    if (!units_parse_rate(text, &rate, err))
        return false;
    return ratio_divide(RATIO(rate.den, rate.num), base->tick, ticks) ||
           FAIL(err, "%s is too far from the source's own rate", text);
}

static bool parse_choice(const struct bus_setting *setting, const char *text, uint64_t *place,
                         struct error *err)
{
    const char *const *choices = setting->choices;

    for (*place = 0; choices[*place]; ++*place)
        if (strcmp(choices[*place], text) == 0)
            return true;
    return FAIL(err, "write %s%s%s or %s", choices[0], choices[2] ? ", " : "",
                choices[2] ? choices[1] : "", choices[*place - 1]);
}

static bool parse_value(const struct bus_setting *setting, const char *text,
                        const struct timebase *base, struct ratio *value, struct error *err)
{
    switch (setting->kind) {
    case BUS_SETTING_RATE:
        return parse_rate(text, base, value, err);
    case BUS_SETTING_TIME:
        return timebase_parse(base, text, value, err);
    case BUS_SETTING_NUMBER:
        return units_parse_whole(text, setting->least, setting->most, &value->num, err);
    default:
        return parse_choice(setting, text, &value->num, err);
    }
}

bool bus_parse_setting(struct bus_config *config, size_t setting, const char *text,
                       const struct timebase *base, struct error *err)
{
    const struct bus_setting *info = &config->bus->settings[setting];

    config->settings[setting] = RATIO(0, 1);
    text = text ? text : info->preset;
    if (!text)
        return !info->required || FAIL(err, "%s() needs `%s: RATE`; `pdu scan` finds it",
                                       config->bus->name, info->name);
    return parse_value(info, text, base, &config->settings[setting], err) ||
           FAIL_AT(err, "%s", info->name ? info->name : config->bus->name);
}

static bool check_setting(const struct bus_setting *setting, struct ratio value, struct error *err)
{
    if (setting->kind == BUS_SETTING_NUMBER &&
        (value.num < setting->least || value.num > setting->most))
        return FAIL(err, "`%s` is from %u to %u", setting->name, setting->least, setting->most);
    if (setting->kind == BUS_SETTING_CHOICE &&
        (value.num >= COUNT_OF(setting->choices) || !setting->choices[value.num]))
        return FAIL(err, "`%s` has no choice %" PRIu64, setting->name, value.num);
    if (setting->kind != BUS_SETTING_RATE || setting->limit)
        return true;
    if (setting->required && value.num == 0)
        return FAIL(err, "a bit must have a length");
    return value.num / value.den < UINT64_C(1) << 52 ||
           FAIL(err, "that rate is too far from the source's own");
}

bool bus_check(const struct bus_config *config, struct error *err)
{
    const struct bus_info *bus = config->bus;

    for (size_t i = 0; i < bus_line_count(bus); i++) {
        const struct bus_line *line = &bus->lines[i];

        if (line->required && config->widths[i] == 0)
            return FAIL(err, "%s() needs its line %s", bus->name, line->name);
        if (config->widths[i] > line->width_max)
            return FAIL(err, "%s() takes up to %u bit%s as %s, and not %u", bus->name,
                        line->width_max, line->width_max > 1 ? "s" : "", line->name,
                        config->widths[i]);
    }
    for (size_t i = 0; i < bus_setting_count(bus); i++)
        if (!check_setting(&bus->settings[i], config->settings[i], err))
            return false;
    if (bus->opcode == ISA_SPI && config->widths[SPI_SELECT] == 0 &&
        config->settings[SPI_IDLE].num == 0)
        return FAIL(err, "spi() must know where transfers end; give `select: !CS`, or a pause "
                         "such as `idle: 10us`");
    if (bus->opcode == ISA_SPI && config->widths[SPI_SELECT] > 0 &&
        config->settings[SPI_IDLE].num > 0)
        return FAIL(err, "spi() ends a transfer by `select` or by `idle`; leave out one");
    return true;
}

unsigned bus_field_width(const struct bus_config *config, size_t field)
{
    const struct bus_field *info = &config->bus->fields[field];
    uint64_t width = info->width;

    if (info->width_kind == WIDTH_OF_LINE)
        width = config->widths[info->width];
    else if (info->width_kind == WIDTH_OF_SETTING)
        width = config->settings[info->width].num;
    if (config->bus->opcode == ISA_APB && field == BUS_DATA)
        width = MAX(width, config->widths[APB_PRDATA]);
    return width > ISA_WORD_BITS || (info->needs && config->widths[info->needs] == 0)
               ? 0
               : (unsigned)width;
}

enum bus_moment bus_field_moment(const struct bus_info *bus, size_t field)
{
    enum bus_field_kind kind = bus->fields[field].kind;
    bool ends_with_word = bus->clocked || bus->opcode == ISA_UART;

    if (kind == BUS_FIELD_HEX || kind == BUS_FIELD_FLAG)
        return BUS_WITH_HEADER;
    return kind == BUS_FIELD_LIVE || kind == BUS_FIELD_WORDS || ends_with_word ? BUS_WITH_WORD
                                                                               : BUS_AT_END;
}

size_t bus_key(const struct bus_config *config)
{
    const uint8_t *keys = config->bus->keys;

    for (size_t i = 0; i < COUNT_OF(config->bus->keys); i++)
        if (bus_field_width(config, keys[i]) > 0)
            return keys[i];
    return BUS_BUSY;
}

static bool has_fixed_width(const struct bus_line *line)
{
    return line->required && line->width_max == 1;
}

struct instruction bus_instruction(const struct bus_config *config, uint16_t node)
{
    const struct bus_info *bus = config->bus;
    struct instruction in = { .opcode = bus->opcode, .arg = { node } };
    uint64_t *arg = in.arg + 1;

    for (size_t i = 0; i < bus_setting_count(bus) && !bus->settings[i].limit; i++) {
        if (bus->settings[i].kind == BUS_SETTING_RATE) {
            *arg++ = config->settings[i].num;
            *arg++ = config->settings[i].den;
        } else {
            *arg++ = ratio_ceil(config->settings[i], 1);
        }
    }
    for (size_t i = bus_line_count(bus) - 1; i-- > 0;)
        if (!has_fixed_width(&bus->lines[i]))
            *arg = *arg << 8 | config->widths[i];
    return in;
}

bool bus_read_instruction(const struct instruction *in, struct bus_config *out, struct error *err)
{
    const struct bus_info *bus = bus_find_opcode(in->opcode);
    size_t last = bus_line_count(bus) - 1;
    size_t left = in->count;
    size_t arg = 1;

    *out = (struct bus_config){ .bus = bus };
    for (size_t i = 0; i < bus_setting_count(bus); i++) {
        out->settings[i] = RATIO(bus->settings[i].limit ? 0 : in->arg[arg++], 1);
        if (bus->settings[i].kind == BUS_SETTING_RATE && !bus->settings[i].limit)
            out->settings[i].den = in->arg[arg++];
    }
    for (size_t i = 0, shift = 0; i < last; i++) {
        bool fixed = has_fixed_width(&bus->lines[i]);

        out->widths[i] = (uint8_t)(fixed ? 1 : in->arg[arg] >> shift);
        shift += fixed ? 0 : 8;
        if (out->widths[i] > left)
            return FAIL(err, "the list ends before the line %s does", bus->lines[i].name);
        left -= out->widths[i];
    }
    out->widths[last] = (uint16_t)left;
    return bus_check(out, err);
}
