/* Quantities as people write them: read exactly, and printed briefly. */
#pragma once

#include "base/error.h"
#include "base/ratio.h"

/* A TIME: seconds, or a bare number, which counts cycles. */
struct duration {
    struct ratio value;
    bool bare;
};

/* A decimal with optional point and exponent. Moves `*text` past it; false where there is none. */
bool units_scan_decimal(const char **text, struct ratio *out);

/* The messages of these quote the text; the caller adds the place. */
bool units_parse_time(const char *text, struct duration *out, struct error *err);
/* In seconds, and above 0: a bare unit such as "ms", or a TIME that has one. */
bool units_parse_time_unit(const char *text, struct ratio *out);
/* In hertz, and above 0. */
bool units_parse_rate(const char *text, struct ratio *out, struct error *err);
/* In bytes, from such as "64MB" or "1GiB". */
bool units_parse_size(const char *text, uint64_t *out, struct error *err);
/* A whole number from `least` to `most`: decimal, or after 0x or 0b. */
bool units_parse_whole(const char *text, uint64_t least, uint64_t most, uint64_t *out,
                       struct error *err);

/* A short text, returned by value so that it can stand in an argument list. */
struct label {
    char text[48];
};

struct label label_printf(const char *format, ...) PRINTF_LIKE(1, 2);
/* "12.35 ms", to at most `digits` significant digits. */
struct label units_seconds(double seconds, int digits);
/* "20 MHz". */
struct label units_hertz(double hertz);
/* "1,234,567". */
struct label units_grouped(uint64_t count);
/* "950", "12.3k", "4.1M": at most five characters. */
struct label units_brief(double count);
/* The shortest text that reads back as the same double. */
struct label units_exact(double value);
/* The same into room for a label, where it need not be ended. Gives its length. */
size_t units_put_exact(char *text, double value);
/* "-1234567". */
struct label wide_label(i128 number);
