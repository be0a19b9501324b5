#include "dcu/sources/gpio/address.h"

#include <string.h>

#include "dcu/sources/io/settings.h"

#define WATCHED \
    (GPIO_V2_LINE_FLAG_INPUT | GPIO_V2_LINE_FLAG_EDGE_RISING | GPIO_V2_LINE_FLAG_EDGE_FALLING)
#define BIASES                                                           \
    (GPIO_V2_LINE_FLAG_BIAS_PULL_UP | GPIO_V2_LINE_FLAG_BIAS_PULL_DOWN | \
     GPIO_V2_LINE_FLAG_BIAS_DISABLED)

enum key { KEY_BIAS, KEY_DEBOUNCE, KEY_ACTIVE, KEY_OUTPUT, KEY_HOLD, KEYS };

static const struct setting settings[KEYS] = {
    [KEY_BIAS] = { "bias", "pull-up|pull-down|none" },
    [KEY_DEBOUNCE] = { "debounce", "TIME" },
    [KEY_ACTIVE] = { "active", "high|low" },
    [KEY_OUTPUT] = { "output", "0|1" },
    [KEY_HOLD] = { "hold", "TIME" },
};

struct parser {
    struct gpio_address *out;
    uint32_t bank;
    ARRAY(struct gpio_line *) run; /* the lines that settings apply to */
    bool run_is_set;
};

static bool choose_bank(struct parser *parser, const char *chip, struct error *err)
{
    struct gpio_address *out = parser->out;

    for (parser->bank = 0; parser->bank < out->count; parser->bank++)
        if (strcmp(out->banks[parser->bank].chip, chip) == 0)
            return true;
    if (out->count == TIMELINE_LANES)
        return FAIL(err, "that is more than the limit of %d chips; name fewer", TIMELINE_LANES);
    out->banks[out->count++].chip = chip;
    return true;
}

static bool add_line(struct parser *parser, char *item, struct error *err)
{
    char *name = strchr(item, ':') ? strchr(item, ':') + 1 : item;

    if (!*name || *item == ':' || (name == item && parser->out->count == 0))
        return FAIL(err, "\"%.60s\" lacks a chip or a line; write gpio:CHIP:LINE[,LINE...]", item);
    if (name != item) {
        name[-1] = '\0';
        if (!choose_bank(parser, item, err))
            return false;
    }

    struct gpio_bank *bank = &parser->out->banks[parser->bank];

    if (bank->count == GPIO_V2_LINES_MAX)
        return FAIL(err, "that is more than the limit of %d lines of one chip; name fewer",
                    GPIO_V2_LINES_MAX);
    if (parser->run_is_set)
        parser->run.count = 0;
    parser->run_is_set = false;
    bank->lines[bank->count] = (struct gpio_line){ .name = name, .flags = WATCHED };
    ARRAY_PUSH(parser->run, &bank->lines[bank->count++]);
    return true;
}

static uint64_t bias_flag(const char *value)
{
    if (strcmp(value, "none") == 0)
        return GPIO_V2_LINE_FLAG_BIAS_DISABLED;
    return strcmp(value, "pull-up") == 0 ? GPIO_V2_LINE_FLAG_BIAS_PULL_UP
                                         : GPIO_V2_LINE_FLAG_BIAS_PULL_DOWN;
}

static void change_flags(struct gpio_line *line, uint64_t cleared, uint64_t set)
{
    line->flags = (line->flags & ~cleared) | set;
}

static bool apply(struct gpio_line *line, size_t key, const char *value, struct error *err)
{
    uint64_t debounce_ns = 0;

    if (key == KEY_BIAS) {
        change_flags(line, BIASES, bias_flag(value));
    } else if (key == KEY_ACTIVE) {
        change_flags(line, GPIO_V2_LINE_FLAG_ACTIVE_LOW,
                     strcmp(value, "low") == 0 ? GPIO_V2_LINE_FLAG_ACTIVE_LOW : 0);
    } else if (key == KEY_OUTPUT) {
        change_flags(line, WATCHED, GPIO_V2_LINE_FLAG_OUTPUT);
        line->level = *value == '1';
    } else if (settings_parse_ns(value, 1000, 10 * NS_PER_S, &debounce_ns, err)) {
        line->debounce_us = (uint32_t)((debounce_ns + 999) / 1000);
    } else {
        return FAIL_AT(err, "debounce");
    }
    return !line->debounce_us || !(line->flags & GPIO_V2_LINE_FLAG_OUTPUT) ||
           FAIL(err, "line %.60s cannot be both an output and debounced; give it its own settings",
                line->name);
}

static bool add_setting(struct parser *parser, const char *item, struct error *err)
{
    const char *value = NULL;
    size_t key = 0;

    if (!settings_find(settings, KEYS, item, &key, &value, err))
        return false;
    if (parser->run.count == 0)
        return FAIL(err, "\"%.60s\" follows no line; write gpio:CHIP:LINE,%.60s", item, item);
    parser->run_is_set = true;
    if (key == KEY_HOLD)
        return settings_parse_ns(value, 0, 10 * NS_PER_S, &parser->out->hold_ns, err) ||
               FAIL_AT(err, "hold");
    for (size_t i = 0; i < parser->run.count; i++)
        if (!apply(parser->run.items[i], key, value, err))
            return false;
    return true;
}

bool gpio_address_parse(char *text, struct gpio_address *out, struct error *err)
{
    struct parser parser = { .out = out };
    bool ok = true;

    out->count = 0;
    out->hold_ns = 2 * NS_PER_MS;
    while (ok && text) {
        char *item = strsep(&text, ",");

        ok = strchr(item, '=') ? add_setting(&parser, item, err) : add_line(&parser, item, err);
    }
    free(parser.run.items);
    return ok || FAIL_AT(err, "gpio");
}
