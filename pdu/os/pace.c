#include "pdu/os/pace.h"

#include <string.h>

bool pace_parse_speed(const char *text, double *out, struct error *err)
{
    const char *rest = text;
    struct ratio speed = { 1, 1 };

    *out = 0;
    if (text && strcmp(text, "max") == 0)
        return true;
    if (text && (!units_scan_decimal(&rest, &speed) || *rest || speed.num == 0))
        return FAIL(err,
                    "\"%.40s\" is not a speed; write a number above 0, such as 10 or 0.001, or max",
                    text);
    *out = quotient_to_double(speed.num, speed.den);
    return true;
}
