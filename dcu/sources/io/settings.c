#include "dcu/sources/io/settings.h"

#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"

static bool refuse(const struct setting *settings, size_t count, const char *item,
                   struct error *err)
{
    struct buffer list = { 0 };

    for (size_t i = 0; i < count; i++)
        buffer_printf(&list, " %s=%s", settings[i].key, settings[i].form);
    error_set(err, "\"%.60s\" is not a setting; those are:%s", item, buffer_text(&list));
    buffer_free(&list);
    return false;
}

bool settings_find(const struct setting *settings, size_t count, const char *item, size_t *index,
                   const char **value, struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        const struct setting *setting = &settings[i];

        if (!text_starts_with(item, setting->key) || item[strlen(setting->key)] != '=')
            continue;
        *index = i;
        *value = item + strlen(setting->key) + 1;
        return !strchr(setting->form, '|') || text_is_one_of(*value, setting->form) ||
               FAIL(err, "%s: \"%.60s\" is not one of %s", setting->key, *value, setting->form);
    }
    return refuse(settings, count, item, err);
}

bool settings_parse_ns(const char *text, uint64_t least_ns, uint64_t most_ns, uint64_t *out,
                       struct error *err)
{
    struct duration time;

    if (!units_parse_time(text, &time, err))
        return false;
    *out = ratio_ceil(time.value, NS_PER_S);
    if (time.bare || *out < least_ns || *out > most_ns)
        return FAIL(err, "\"%.60s\" is not a time from %s to %s, with its unit", text,
                    units_seconds((double)least_ns / 1e9, 3).text,
                    units_seconds((double)most_ns / 1e9, 3).text);
    return true;
}
