#include "base/date.h"

#include "base/clock.h"

uint64_t date_of_tick(uint64_t start_utc_ns, const struct timebase *base, uint64_t tick)
{
    if (start_utc_ns == 0 || base->cycles)
        return 0;

    u128 scaled = (u128)tick * base->tick.num;
    u128 seconds = MIN(scaled / base->tick.den, UINT64_MAX);
    u128 utc_ns =
        start_utc_ns + seconds * NS_PER_S + scaled % base->tick.den * NS_PER_S / base->tick.den;

    return utc_ns > UINT64_MAX ? 0 : (uint64_t)utc_ns;
}

/* Without a `zone`, it is local time. */
static struct label format(uint64_t utc_ns, int digits, char between, const char *zone)
{
    time_t seconds = (time_t)(utc_ns / NS_PER_S);
    struct tm parts;

    if (utc_ns == 0 || !(zone ? gmtime_r : localtime_r)(&seconds, &parts))
        return (struct label){ "" };
    return label_printf("%d-%02d-%02d%c%02d:%02d:%02d%.*s%s%s", parts.tm_year + 1900,
                        parts.tm_mon + 1, parts.tm_mday, between, parts.tm_hour, parts.tm_min,
                        parts.tm_sec, digits + (digits > 0),
                        label_printf(".%09" PRIu64, utc_ns % NS_PER_S).text, zone ? zone : " ",
                        zone ? "" : parts.tm_zone);
}

struct label date_iso(uint64_t utc_ns, int digits)
{
    return format(utc_ns, digits, 'T', "Z");
}

struct label date_utc(uint64_t utc_ns, int digits)
{
    return format(utc_ns, digits, ' ', " UTC");
}

struct label date_local(uint64_t utc_ns, int digits)
{
    return format(utc_ns, digits, ' ', NULL);
}
