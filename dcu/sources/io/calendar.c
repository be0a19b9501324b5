#include "dcu/sources/io/calendar.h"

#include <string.h>
#include <strings.h>

#include "dcu/sources/io/decimal.h"

/* Takes up to `most` digits, and returns how many there were. */
static inline int scan_number(const char **at, int most, int *out)
{
    int count = 0;

    for (*out = 0; count < most && decimal_is_digit(**at); count++)
        *out = 10 * *out + (*(*at)++ - '0');
    return count;
}

static bool scan_month_name(const char **at, int *month)
{
    static const char *const names[] = { "january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december" };

    for (int i = 0; i < 12; i++) {
        if (strncasecmp(*at, names[i], 3) == 0) {
            *at += strncasecmp(*at, names[i], strlen(names[i])) == 0 ? strlen(names[i]) : 3;
            *month = i + 1;
            return true;
        }
    }
    return false;
}

static bool count_days(int year, int month, int day, int64_t *out)
{
    static const int before[] = { 0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365 };
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    int past = year - 1;

    if (year < 1 || month < 1 || month > 12 || day < 1 ||
        day > before[month] - before[month - 1] + (leap && month == 2))
        return false;
    *out = 365 * past + past / 4 - past / 100 + past / 400 + before[month - 1] +
           (leap && month > 2) + day - 1 - 719162; /* the days from year 1 to 1970 */
    return true;
}

/* Y-M-D, D.M.Y, D/M/Y, M/D/Y or D Mon Y. */
static const char *scan_date(const char *at, bool month_first, struct moment *out)
{
    int first = 0;
    int second = 0;
    int third = 0;
    int digits = scan_number(&at, 4, &first);
    char joint = *at;

    if (digits == 0 || digits == 3 ||
        (joint != '-' && joint != '/' && joint != '.' && joint != ' '))
        return NULL;
    at++;

    bool named = !decimal_is_digit(*at) && scan_month_name(&at, &second);

    if ((!named && (joint == ' ' || !scan_number(&at, 2, &second))) || *at++ != joint)
        return NULL;

    int last_digits = scan_number(&at, digits == 4 ? 2 : 4, &third);

    if (digits == 4)
        return count_days(first, second, third, &out->day) ? at : NULL;
    if (last_digits != 2 && last_digits != 4)
        return NULL;
    if (!named && joint != '.') {
        out->doubtful = first <= 12 && second <= 12;
        out->month_first = out->doubtful ? month_first : second > 12;
    }
    return count_days(third + (last_digits == 2 ? 2000 : 0), out->month_first ? first : second,
                      out->month_first ? second : first, &out->day)
               ? at
               : NULL;
}

static const char *scan_fraction(const char *at, int64_t *picoseconds)
{
    int64_t scale = PICOSECONDS;

    for (; decimal_is_digit(*at); at++) {
        scale /= 10;
        *picoseconds += scale * (*at - '0');
    }
    return at;
}

/* Z, UTC, or an offset with or without its colon. */
static const char *scan_zone(const char *text, int *minutes, bool *zoned)
{
    const char *at = text + (*text == ' ');
    int hours = 0;

    *zoned = true;
    if (*at == 'Z')
        return at + 1;
    if (strncmp(at, "UTC", 3) == 0 || strncmp(at, "GMT", 3) == 0)
        text = at += 3;

    bool west = *at == '-';

    if ((west || *at == '+') && decimal_is_digit(at[1]) && decimal_is_digit(at[2])) {
        at++;
        scan_number(&at, 2, &hours);
        at += *at == ':';
        scan_number(&at, 2, minutes);
        *minutes = (west ? -1 : 1) * (60 * hours + *minutes);
        return at;
    }
    *zoned = text[-1] == 'C' || text[-1] == 'T';
    return text;
}

static const char *scan_clock(const char *at, char mark, struct moment *out)
{
    int parts[3] = { 0 };
    int count = 1;
    int offset = 0;
    int64_t fraction = 0;

    if (!scan_number(&at, out->dated ? 2 : 6, &parts[0]))
        return NULL;
    for (; count < 3 && *at == ':'; count++) {
        at++;
        if (scan_number(&at, 2, &parts[count]) != 2 || parts[count] > 60)
            return NULL;
    }

    bool has_fraction = (*at == '.' || *at == mark) && decimal_is_digit(at[1]);

    if (count == 1 || (count == 2 && out->dated && has_fraction))
        return NULL;
    if (has_fraction)
        at = scan_fraction(at + 1, &fraction);

    const char *half = at + (*at == ' ');
    bool halved = ((*half | 0x20) == 'a' || (*half | 0x20) == 'p') && (half[1] | 0x20) == 'm';
    int64_t seconds = 60 * (int64_t)parts[0] + parts[1];

    if (halved) {
        seconds = 60 * (parts[0] % 12 + ((*half | 0x20) == 'p' ? 12 : 0)) + parts[1];
        at = half + 2;
    }
    if (count == 3 || out->dated || halved)
        seconds = 60 * seconds + parts[2];
    else
        out->two_parts = !has_fraction;
    at = scan_zone(at, &offset, &out->zoned);
    out->timed = true;
    out->picoseconds += (i128)(seconds - (int64_t)60 * offset) * PICOSECONDS + fraction;
    return at;
}

const char *calendar_scan(const char *text, bool month_first, char mark, struct moment *out)
{
    *out = (struct moment){ 0 };

    const char *at = scan_date(text, month_first, out);

    if (!at) {
        *out = (struct moment){ 0 };
        return scan_clock(text, mark, out);
    }
    out->dated = true;
    out->picoseconds = (i128)out->day * 86400 * PICOSECONDS;

    const char *clock = *at == 'T' || *at == '_' ? at + 1 : at + strspn(at, " ");

    return clock != at && decimal_is_digit(*clock) ? scan_clock(clock, mark, out) : at;
}
