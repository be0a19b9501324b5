#include "pdu/console/orders/source_orders.h"

#include <string.h>

#include "pdu/console/orders/diskette_orders.h"

static bool reopen(struct desk *desk, char *const settings[SETTINGS], struct error *err)
{
    struct screen *screen = desk->screen;

    uint64_t catch_up = desk->session.catch_up;

    desk->session.catch_up = 0;
    if (!session_open(&desk->session, settings, err)) {
        desk->session.catch_up = catch_up;
        return false;
    }
    desk_eject(desk);
    screen_reset_views(screen);
    screen_reload(screen);
    return true;
}

/* Such a file is like a pipe, but can be read again. */
static bool is_followed(const struct desk *desk)
{
    return desk->session.source.hints[HINT_FOLLOW] != NULL;
}

ORDER(order_restart)
{
    const struct station *station = &desk->session.station;

    if (station->model->info.kind == SOURCE_PIPE && !is_followed(desk) &&
        station->condition == CONDITION_ENDED)
        return FAIL(err, "a pipe cannot be read again; run the command that fed it once more");
    return reopen(desk, station->settings, err);
}

/* What the options of `source` say. An empty --raw or --rate, as a form gives, says nothing. */
struct description {
    struct label raw, rate;
    struct hints hints;
};

static bool open_source(struct desk *desk, const word_list *words, struct description *described,
                        const char *line, struct error *err)
{
    const struct hints *hints = &described->hints;
    char *settings[SETTINGS];

    if (words->count != 2)
        return FAIL(err, "write: source " SOURCE_ARGUMENTS);
    if (!*words->items[1])
        return FAIL(err, "name a source, such as sim:dualcpu or a capture's path");
    if (origin_abilities(words->items[1]) & ORIGIN_FLEET)
        return FAIL(err, "a fleet is opened from the command line: pdu nats://...");
    if (origin_abilities(words->items[1]) & ORIGIN_SEEKS)
        return order_play(desk, words, line, err);
    memcpy(settings, desk->session.station.settings, sizeof settings);
    if (desk->session.origin && source_is_shared(desk->session.origin->info->kind) &&
        !is_followed(desk) && strcmp(settings[SETTING_SOURCE], words->items[1]) == 0)
        return FAIL(
            err,
            "a pipe or device that is open stays as it is; start pdu again to describe it anew");
    settings[SETTING_SOURCE] = words->items[1];
    settings[SETTING_RAW] = *described->raw.text ? described->raw.text : NULL;
    settings[SETTING_RATE] = *described->rate.text ? described->rate.text : NULL;
    settings[SETTING_INTERVAL] = settings[SETTING_CLOCK] = settings[SETTING_RESAMPLE] = NULL;

    struct hints before = desk->session.hints;
    const char *current = desk->session.station.settings[SETTING_SOURCE];

    if (hints_first(hints) != HINTS || !current || strcmp(current, words->items[1]) != 0)
        desk->session.hints = *hints;
    if (reopen(desk, settings, err))
        return true;
    desk->session.hints = before;
    return false;
}

static bool take_description(struct word_reader *reader, struct description *out, struct error *err)
{
    enum hint hint = hints_find(reader->option);
    struct label *setting = strcmp(reader->option, "raw") == 0    ? &out->raw
                            : strcmp(reader->option, "rate") == 0 ? &out->rate
                                                                  : NULL;

    if (hint == HINTS && !setting)
        return FAIL(err,
                    "source takes --raw, --rate, --threshold, --hysteresis, --columns, "
                    "--time-unit, --decimal, --dates and --follow, but not %.60s",
                    reader->word);

    const char *value = words_value(reader, hint == HINT_FOLLOW ? NULL : "VALUE", err);

    if (value && setting)
        *setting = label_printf("%s", value);
    return value && (setting || hints_set(&out->hints, hint, value, err) ||
                     FAIL_AT(err, "--%s", hint_names[hint]));
}

ORDER(order_source)
{
    struct word_reader reader = { .words = words->items, .count = words->count };
    struct description described = { 0 };
    word_list arguments = { 0 };
    bool ok = true;

    while (ok && words_next(&reader)) {
        if (*reader.option)
            ok = take_description(&reader, &described, err);
        else
            words_add(&arguments, reader.word);
    }
    ok = ok && open_source(desk, &arguments, &described, line, err);
    words_free(&arguments);
    return ok;
}

ORDER(order_clock)
{
    char *settings[SETTINGS];
    enum setting setting = strcmp(words->items[0], "clock") == 0 ? SETTING_CLOCK : SETTING_RESAMPLE;

    memcpy(settings, desk->session.station.settings, sizeof settings);
    if (!orders_argument(words, 1) && !settings[setting])
        return true;
    settings[SETTING_CLOCK] = settings[SETTING_RESAMPLE] = NULL;
    settings[setting] = orders_argument(words, 1);
    return reopen(desk, settings, err);
}
