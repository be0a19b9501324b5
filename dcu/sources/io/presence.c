#include "dcu/sources/io/presence.h"

const char presence_gap[] = "the device was unplugged";

static struct label date_now(void)
{
    struct label date = { "" };
    time_t now = time(NULL);
    struct tm parts;

    strftime(date.text, sizeof date.text, "%F %T UTC", gmtime_r(&now, &parts));
    return date;
}

void presence_lost(struct outlet *out, const char *device, const char *why)
{
    outlet_note(out, "%s has gone (%s) at %s; measuring goes on when it is back", device, why,
                date_now().text);
}

void presence_regained(struct outlet *out, const char *device)
{
    outlet_note(out, "%s is back at %s", device, date_now().text);
}
