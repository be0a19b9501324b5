#include "pdu/console/orders/transcript.h"

#include <string.h>

enum { OUTPUT_LINES = 2000, OUTPUT_WIDTH = 1000 };

void transcript_drop(struct program_run *run, size_t lines)
{
    for (size_t i = 0; i < run->output.count; i++) {
        if (i < lines)
            free(run->output.items[i].text);
        else
            run->output.items[i - lines] = run->output.items[i];
    }
    run->output.count -= lines;
}

/* How much of a message goes in one row. An excerpt of the program is never broken. */
static size_t fitting(const char *text, size_t width)
{
    size_t length = strcspn(text, "\n");

    for (size_t end = width; *text != ' ' && length > width && end > 0; end--)
        if (text[end] == ' ')
            return end;
    return length;
}

void transcript_add_at(struct desk *desk, enum role role, uint64_t tick, const char *text)
{
    struct program_run *run = &desk->session.station.program;

    do {
        size_t length = role == ROLE_TEXT ? strcspn(text, "\n")
                                          : fitting(text, program_frame_output_width(desk->screen));

        if (run->output.count == OUTPUT_LINES)
            transcript_drop(run, OUTPUT_LINES / 4);
        ARRAY_PUSH(run->output, { memory_slice(text, MIN(length, OUTPUT_WIDTH)), role, tick });
        desk->screen->worksheet.scrolled += desk->screen->worksheet.scrolled > 0;
        text += length + (text[length] != '\0');
    } while (*text);
    desk->session.changed = true;
}

void transcript_add(struct desk *desk, enum role role, const char *text)
{
    transcript_add_at(desk, role, TICK_NEVER, text);
}

void transcript_alert(struct session *session, uint64_t tick, const char *text)
{
    struct desk *desk = (struct desk *)(void *)((char *)session - offsetof(struct desk, session));

    transcript_add_at(desk, ROLE_WARNING, tick, text);
    screen_alert(desk->screen, ROLE_WARNING, tick, text);
}
