#include "pdu/lang/vm/date.h"

#include <string.h>

#include "base/clock.h"
#include "base/date.h"

#define OUT_OF_RANGE "a date outside 1970 to 2554"

struct value date_from_ns(const struct scale *scale, uint64_t utc_ns)
{
    return VALUE_DATE(utc_ns / NS_PER_S * scale->second +
                      divide_rounding(utc_ns % NS_PER_S * scale->second, NS_PER_S));
}

/* 0 for one that is out of range. */
static uint64_t to_ns(const struct scale *scale, struct value date)
{
    i128 seconds = date.whole / scale->second;

    if (date.whole < 0 || seconds >= UINT64_MAX / NS_PER_S)
        return 0;
    return (uint64_t)(seconds * NS_PER_S + date.whole % scale->second * NS_PER_S / scale->second);
}

static bool split(const struct scale *scale, struct value date, struct tm *out, struct error *err)
{
    uint64_t utc_ns = to_ns(scale, date);
    time_t seconds = (time_t)(utc_ns / NS_PER_S);

    return (utc_ns != 0 && localtime_r(&seconds, out)) || FAIL(err, "this is " OUT_OF_RANGE);
}

/* What follows the time is a zone: nothing, an offset, UTC, or the local one's name. */
static time_t settle(struct tm *parts, const char *zone)
{
    struct tm offset = { 0 };
    const char *end = strcmp(zone, "UTC") == 0 ? "" : strptime(zone, "%z", &offset);
    int day = parts->tm_mday;
    bool given = end && !*end;
    time_t seconds = given ? timegm(parts) - offset.tm_gmtoff : mktime(parts);

    return parts->tm_mday == day && (given || !*zone || strcmp(zone, parts->tm_zone) == 0) ? seconds
                                                                                           : -1;
}

struct value date_spelled(const struct scale *scale, const char *text)
{
    struct tm parts = { .tm_isdst = -1 };
    struct ratio seconds = { 0, 1 };
    struct value past = VALUE_NONE;
    const char *rest = strptime(text, " %Y-%m-%d", &parts);

    if (rest && (*rest == 'T' || *rest == ' ') && rest[1] >= '0' && rest[1] <= '9')
        rest = strptime(rest + 1, "%H:%M", &parts);
    if (rest && *rest == ':') {
        rest++;
        rest = units_scan_decimal(&rest, &seconds) && ratio_floor(seconds, 1) < 60 ? rest : NULL;
    }

    time_t minute = rest ? settle(&parts, rest + strspn(rest, " ")) : -1;

    if (minute < 0 || !scale_seconds(scale, seconds, &past, &(struct error){ 0 }))
        return VALUE_NONE;
    return minute < (time_t)(UINT64_MAX / NS_PER_S)
               ? VALUE_DATE(minute * scale->second + past.whole)
               : VALUE_NONE;
}

struct label date_label(const struct scale *scale, struct value date)
{
    uint64_t utc_ns = to_ns(scale, date);

    return utc_ns ? date_local(utc_ns, 3) : label_printf(OUT_OF_RANGE);
}

bool date_format(struct buffer *out, const struct scale *scale, struct value date,
                 const char *pattern, struct error *err)
{
    struct tm parts;

    if (!split(scale, date, &parts, err))
        return false;
    for (const char *at = pattern; *at;) {
        size_t length = *at == '%' ? 1 + strspn(at + 1, "-_^0123456789") : 0;
        struct label piece = { { *at } };

        if (length > 0 && (length > 3 || !at[length]))
            return FAIL(err, "a %% in a date's pattern goes with a letter, as in \"%%H:%%M\"");
        if (length > 0 && at[length] == 'N')
            piece = label_printf("%.*s", at[1] >= '1' && at[1] <= '9' ? at[1] - '0' : 9,
                                 label_printf("%09" PRIu64, to_ns(scale, date) % NS_PER_S).text);
        else if (length > 0)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral" /* the pattern is the user's */
            piece.text[strftime(piece.text, sizeof piece.text,
                                label_printf("%.*s", (int)length + 1, at).text, &parts)] = '\0';
#pragma GCC diagnostic pop
        buffer_add_text(out, piece.text);
        at += length + 1;
    }
    return true;
}

bool date_field(const struct scale *scale, struct value date, const char *name, struct value *out,
                struct error *err)
{
    struct tm parts;

    if (!split(scale, date, &parts, err))
        return false;

    const struct {
        const char *name;
        int value;
    } fields[] = {
        { "year", parts.tm_year + 1900 }, { "month", parts.tm_mon + 1 },
        { "day", parts.tm_mday },         { "weekday", parts.tm_wday ? parts.tm_wday : 7 },
        { "hour", parts.tm_hour },        { "minute", parts.tm_min },
        { "second", parts.tm_sec }
    };

    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (strcmp(fields[i].name, name) == 0) {
            *out = VALUE_WHOLE(fields[i].value);
            return true;
        }
    }
    return FAIL(err,
                "a date has no \"%.60s\"; its fields are year month day weekday hour minute second",
                name);
}

i128 date_offset(const struct scale *scale, struct value date)
{
    struct tm parts;

    return split(scale, date, &parts, &(struct error){ 0 }) ? parts.tm_gmtoff * scale->second : 0;
}
