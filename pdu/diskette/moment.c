/* The times that users give to seek on a diskette. */
#include <string.h>

#include "base/text.h"
#include "pdu/diskette/diskette.h"

/* One to nine digits. Moves `*text` past them and `end`, if that follows. */
static bool scan_field(const char **text, const char *end, uint64_t *out)
{
    size_t digits = strspn(*text, "0123456789");

    if (digits == 0 || digits > 9 || !text_starts_with(*text + digits, end))
        return false;
    *out = strtoull(*text, NULL, 10);
    *text += digits + strlen(end);
    return true;
}

/* [DAYSd] HOURS:MINUTES:SECONDS[.FRACTION], as the top line of a frame has it. */
static bool parse_clock(const struct timebase *base, const char *text, struct ratio *ticks,
                        struct error *err)
{
    const char *rest = text;
    uint64_t days = 0;
    uint64_t hours = 0;
    uint64_t minutes = 0;
    uint64_t seconds = 0;

    if (scan_field(&rest, "d", &days))
        rest += strspn(rest, " ");
    if (!scan_field(&rest, ":", &hours) || !scan_field(&rest, ":", &minutes) ||
        !scan_field(&rest, "", &seconds) || minutes >= 60 || seconds >= 60 ||
        (*rest && (*rest != '.' || rest[1 + strspn(rest + 1, "0123456789")])))
        return FAIL(err, "\"%.60s\" is not a time; write it as 01:30:00, 2d 01:30:00 or 90min",
                    text);

    char *plain =
        memory_format("%" PRIu64 "%ss", ((days * 24 + hours) * 60 + minutes) * 60 + seconds, rest);
    bool ok = timebase_parse(base, plain, ticks, err);

    free(plain);
    return ok;
}

bool diskette_parse_time(const struct diskette *diskette, const char *text, uint64_t *tick,
                         struct error *err)
{
    const struct timebase *base = &diskette_contents(diskette)->info.timebase;
    bool negative = *text == '-';
    struct ratio ticks;
    i128 origin = 0; /* in ticks */

    if (!(strchr(text, ':') ? parse_clock : timebase_parse)(base, text + negative, &ticks, err))
        return false;
    if (__builtin_mul_overflow(base->origin_num, base->tick.den, &origin))
        origin = base->origin_num / base->origin_den * base->tick.den / base->tick.num;
    else
        origin = origin / base->origin_den / base->tick.num;

    i128 time = negative ? -(i128)ratio_ceil(ticks, 1) : (i128)ratio_floor(ticks, 1);

    *tick = (uint64_t)CLAMP(time - origin, 0, (i128)TICK_NEVER);
    return true;
}
