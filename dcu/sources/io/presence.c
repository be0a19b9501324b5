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

void presence_lost(struct chunk_writer *out, const char *device, const char *why)
{
    chunk_writer_note(out, "%s has gone (%s) at %s; measuring goes on when it is back", device, why,
                      date_now().text);
}

void presence_regained(struct chunk_writer *out, const char *device)
{
    chunk_writer_note(out, "%s is back at %s", device, date_now().text);
}
