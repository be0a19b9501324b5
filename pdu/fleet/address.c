#include "pdu/fleet/address.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"

#define SCHEME "nats://"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
#define SINCE_MAX_NS (NS_PER_S * 3600 * 24 * 366)

bool address_is_fleet(const char *source)
{
    return source && text_starts_with(source, SCHEME);
}

bool address_looks_back(const char *source)
{
    return address_is_fleet(source) && strstr(source, "since=");
}

static bool check_no_login(const char *address, struct error *err)
{
    return !strchr(address, '@') ||
           FAIL(err, "credentials in an address would show in process lists and recordings; "
                     "set NATS_USER and NATS_PASSWORD, NATS_TOKEN or NATS_CREDS instead");
}

/* Without a scheme, an @ may as well be that of a group, a file or an ssh command. */
bool address_check_secrets(const char *word, struct error *err)
{
    bool is_url = text_starts_with(word + strspn(word, NAME_CHARACTERS "+"), "://");
    const char *address = is_url ? word : strcasestr(word, SCHEME);

    return !address || check_no_login(address, err);
}

bool address_check_name(const char *name, struct error *err)
{
    size_t length = strlen(name);

    return (length > 0 && length <= ADDRESS_NAME_BYTES &&
            strspn(name, NAME_CHARACTERS) == length) ||
           FAIL(err, "\"%.80s\" will not do as a name; use 1 to %d letters, digits, - and _", name,
                ADDRESS_NAME_BYTES);
}

static bool take_since(const char *text, struct address *out, struct error *err)
{
    struct duration time;

    if (!units_parse_time(text, &time, err))
        return FAIL_AT(err, "since");
    out->since_ns = ratio_ceil(time.value, NS_PER_S);
    return (!time.bare && out->since_ns <= SINCE_MAX_NS) ||
           FAIL(err, "since: give a time of up to a year, with its unit, such as 10min");
}

static bool take_server(const char *item, struct address *out, struct error *err)
{
    const char *host = address_is_fleet(item) ? item + strlen(SCHEME) : item;
    size_t length =
        *host == '[' ? strspn(host, NAME_CHARACTERS "[]:.%") : strspn(host, NAME_CHARACTERS ".:");
    const char *colon = strrchr(host, ':');
    uint64_t port = 0;

    if (length == 0 || *host == ':' || (host[length] && strcmp(host + length, "/") != 0))
        return FAIL(err, "\"%.80s\" is not a server; write such as nats://lab1:4222,lab2:4222",
                    item);

    char *url = memory_format(SCHEME "%.*s", (int)length, host);

    ARRAY_PUSH(out->servers, url);
    return !colon || strchr(colon, ']') ||
           units_parse_whole(strrchr(url, ':') + 1, 1, UINT16_MAX, &port, err) ||
           FAIL_AT(err, "the port of %.80s", item);
}

static bool take_item(const char *item, struct address *out, struct error *err)
{
    const char *value = strchr(item, '=');

    if (!value)
        return take_server(item, out, err);
    if (text_starts_with(item, "since="))
        return take_since(value + 1, out, err);
    if (!text_starts_with(item, "fleet="))
        return FAIL(err, "a nats:// address has no setting \"%.*s\"; it has fleet and since",
                    (int)MIN(value - item, 40), item);
    snprintf(out->fleet, sizeof out->fleet, "%s", value + 1);
    return address_check_name(value + 1, err) || FAIL_AT(err, "fleet");
}

bool address_parse(const char *text, struct address *out, struct error *err)
{
    char *copy = memory_text(text);
    bool ok = check_no_login(text, err) &&
              (address_is_fleet(text) ||
               FAIL(err, "\"%.80s\" is not a fleet; write such as nats://lab1:4222", text));

    *out = (struct address){ .fleet = "main" };
    for (char *rest = copy; ok && rest;)
        ok = take_item(text_trim(strsep(&rest, ",")), out, err);
    free(copy);
    ok = ok && (out->servers.count > 0 ||
                FAIL(err, "the address names no server; write such as nats://lab1:4222"));
    if (!ok)
        address_free(out);
    return ok;
}

void address_free(struct address *address)
{
    words_free(&address->servers);
}
