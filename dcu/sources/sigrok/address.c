#include "dcu/sources/sigrok/address.h"

#include <string.h>

#include "base/text.h"
#include "base/units.h"

#define KEY_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"
#define SAMPLES_MAX (UINT64_C(1) << 40)

/* Those that libsigrok's analyzers take with their driver's name. */
static const char scan_keys[] =
    "serialcomm logic_channels analog_channels probe_names force_detect";

static bool has_word(const word_list *words, const char *word)
{
    return words_find(words, word) < words->count;
}

static bool parse_channels(char *text, struct sigrok_address *out, struct error *err)
{
    while (text) {
        char *name = strsep(&text, "+");
        char *channel = text_trim(strsep(&name, "="));

        name = name ? text_trim(name) : channel;
        if (!*channel || !*name || strchr(name, '='))
            return FAIL(err, "write such as channels=D0=irq+D1=isr+D2");
        if (has_word(&out->channels, channel) || has_word(&out->names, name))
            return FAIL(err, "\"%.60s\" is there twice; leave one out",
                        has_word(&out->names, name) ? name : channel);
        words_add(&out->channels, channel);
        words_add(&out->names, name);
    }
    return true;
}

static bool parse_rate(const char *text, uint64_t *out, struct error *err)
{
    struct ratio rate;

    if (!units_parse_rate(text, &rate, err))
        return false;
    *out = rate.num;
    return (rate.den == 1 && rate.num <= SIGROK_RATE_MAX) ||
           FAIL(err, "\"%.60s\" is not a whole number of hertz, up to 1 THz", text);
}

static bool apply(const char *key, char *value, struct sigrok_address *out, struct error *err)
{
    if (strcmp(key, "channels") == 0)
        return parse_channels(value, out, err);
    if (strcmp(key, "samplerate") == 0)
        return parse_rate(value, &out->rate, err);
    if (strcmp(key, "samples") == 0)
        return units_parse_whole(value, 1, SAMPLES_MAX, &out->samples, err);
    if (strcmp(key, "rate") == 0)
        return FAIL(err, "write samplerate=");
    if (strcmp(key, "continuous") == 0 || text_starts_with(key, "limit_"))
        return FAIL(err, "leave it out; --for ends a run, and samples=N captures in buffers");
    if (strcmp(key, "external_clock") == 0)
        return FAIL(err, "the samples would no longer tell the time; sample the clock as a "
                         "channel, and give --clock");
    if (!*value || strchr(value, ':'))
        return FAIL(err, "sigrok-cli takes no value that is empty, or has a colon");
    if (strcmp(key, "conn") == 0)
        out->conn = memory_text(value);
    else if (text_is_one_of(key, scan_keys))
        ARRAY_PUSH(out->scan_options, memory_format("%s=%s", key, value));
    else
        ARRAY_PUSH(out->options, memory_format("%s=%s", key, value));
    return true;
}

static bool parse_item(char *item, word_list *seen, struct sigrok_address *out, struct error *err)
{
    size_t length = strspn(item, KEY_LETTERS);

    if (length == 0 || item[length] != '=')
        return FAIL(err,
                    "\"%.60s\" is not KEY=VALUE; write such as "
                    "sigrok:fx2lafw,samplerate=12MHz,channels=D0=irq+D1=isr",
                    item);
    item[length] = '\0';
    if (has_word(seen, item))
        return FAIL(err, "%.60s= is there twice; leave one out", item);
    words_add(seen, item);
    return apply(item, item + length + 1, out, err) || FAIL_AT(err, "%.60s", item);
}

bool sigrok_address_parse(const char *text, struct sigrok_address *out, struct error *err)
{
    size_t length = strspn(text, KEY_LETTERS "-");
    bool named = length > 0 && *text != '-' && (!text[length] || text[length] == ',');
    char *copy = memory_text(text + (named ? length : 0));
    word_list seen = { 0 };
    bool ok = true;

    *out = (struct sigrok_address){ .driver = named ? memory_slice(text, length) : NULL };
    for (char *rest = *copy ? copy + (*copy == ',') : NULL; ok && rest;)
        ok = parse_item(text_trim(strsep(&rest, ",")), &seen, out, err);
    words_free(&seen);
    free(copy);
    return ok && (out->driver || !out->conn ||
                  FAIL(err, "conn= needs its driver, as in sigrok:fx2lafw,conn=1.7"));
}

void sigrok_address_free(struct sigrok_address *address)
{
    free(address->driver);
    free(address->conn);
    words_free(&address->channels);
    words_free(&address->names);
    words_free(&address->scan_options);
    words_free(&address->options);
}
