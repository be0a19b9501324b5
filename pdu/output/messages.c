#include "pdu/output/messages.h"

#include <langinfo.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "frames/widgets/chart.h"

#define PROGRESS_DELAY_NS (400 * NS_PER_MS)
#define PROGRESS_PERIOD_NS (100 * NS_PER_MS)

static uint64_t progress_due_ns;
static bool progress_shown;
static uint64_t said;

bool terminal_is_ascii(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") != 0;
}

struct label terminal_label(struct label time)
{
    const char *micro = terminal_is_ascii() ? strstr(time.text, "µs") : NULL;

    return micro ? label_printf("%.*sus", (int)(micro - time.text), time.text) : time;
}

bool terminal_size(int fd, int *columns, int *rows)
{
    struct winsize size;

    if (ioctl(fd, TIOCGWINSZ, &size) != 0 || size.ws_col == 0)
        return false;
    *columns = size.ws_col;
    *rows = size.ws_row;
    return true;
}

void messages_clear_progress(void)
{
    if (progress_shown)
        fputs("\r\033[K", stderr);
    progress_shown = false;
    progress_due_ns = clock_now_ns() + PROGRESS_DELAY_NS;
}

static void say(const char *prefix, const char *text, bool lines)
{
    struct buffer safe = { 0 };
    struct buffer line = { 0 };

    text_add_safe(&safe, text, lines);
    buffer_add_text(&line, prefix);
    for (const char *at = buffer_text(&safe); *at;) {
        uint32_t character = text_next(&at);

        text_add(&line, character == U'µ' && terminal_is_ascii() ? 'u' : character);
    }
    said++;
    messages_clear_progress();
    fprintf(stderr, "%s%s", buffer_text(&line), lines ? "" : "\n");
    buffer_free(&safe);
    buffer_free(&line);
}

static void say_note(void *context, const char *text)
{
    (void)context;
    say("pdu: note: ", text, false);
}

static void say_trace(void *context, const char *text)
{
    (void)context;
    say("", text, true);
}

const struct notes messages_notes = { .say = say_note };
const struct notes messages_trace = { .say = say_trace };

uint64_t messages_count(void)
{
    return said;
}

void messages_say(const char *text)
{
    say("pdu: ", text, false);
}

void messages_suggest(const char *purpose, const char *command)
{
    for (const char *at = command; *at;)
        if (text_is_control(text_next(&at)))
            return;
    fprintf(stderr, "pdu: %s: %s\n", purpose, command);
}

void messages_show_progress(const struct timebase *base, uint64_t cursor, double share)
{
    int columns = 0;
    int rows = 0;

    if (progress_due_ns == 0)
        progress_due_ns = clock_now_ns() + PROGRESS_DELAY_NS;
    if (clock_now_ns() < progress_due_ns || !terminal_size(STDERR_FILENO, &columns, &rows) ||
        tcgetpgrp(STDERR_FILENO) != getpgrp())
        return;

    struct grid grid = grid_new(MIN(columns, 80) - 1, 1);
    struct area area = grid_area(&grid);
    struct buffer line = { 0 };

    if (share >= 0) {
        struct area bar = area_take_left(&area, area.width / 2);

        area_fill(bar, U'·', ROLE_DIM);
        chart_draw_meter(bar, share);
        area_printf(area_take_left(&area, 7), 1, 0, ROLE_TEXT, "%3d%%", (int)(share * 100));
    }
    area_printf(area, 0, 0, ROLE_TEXT, "at %s; Ctrl-C stops here",
                timebase_label(base, timebase_time(base, cursor), 4).text);
    grid_print(&grid, terminal_is_ascii(), &line);
    fprintf(stderr, "\r%s\033[K", text_trim(buffer_text(&line)));
    buffer_free(&line);
    grid_free(&grid);
    progress_shown = true;
    progress_due_ns = clock_now_ns() + PROGRESS_PERIOD_NS;
}
