#include "tests/soak/audit.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

enum { READ_SIZE = 1 << 16 };

#define EXPECT(record, got, wanted)                                                 \
    REQUIRE((got) == (wanted), "%s is %" PRIu64 ", not %" PRIu64 ", at:\n%s", #got, \
            (uint64_t)(got), (uint64_t)(wanted), record)

void audit_start(struct audit *audit, const char *arguments)
{
    int ends[2];

    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    fcntl(ends[1], F_SETFD, 0);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    audit->process =
        shell_start("exec pdu %s --format json >/dev/fd/%d 2>>notes", arguments, ends[1]);
    audit->output = ends[0];
    close(ends[1]);
}

/* The key is given with its quotes and colon. */
static const char *after(const char *record, const char *key)
{
    const char *place = strstr(record, key);

    REQUIRE(place, "no %s in %s", key, record);
    return place + strlen(key);
}

static uint64_t number(const char *record, const char *key)
{
    return strtoull(after(record, key), NULL, 0);
}

static uint64_t ticks(const struct audit *audit, const char *record, const char *key)
{
    return (uint64_t)llroundl(strtold(after(record, key), NULL) * audit->pattern->rate);
}

/* The rises from `start` up to `end`. The very first tick that is measured has none. */
static uint64_t rises(const struct audit *audit, const struct train *train, uint64_t start,
                      uint64_t end)
{
    start = MAX(start, audit->origin + 1);
    return end > start ? train_rises(train, end) - train_rises(train, start) : 0;
}

/* The pulses of ask that end from `start` up to `end`, and whose beginning was seen. */
static uint64_t widths(const struct audit *audit, uint64_t start, uint64_t end)
{
    const struct train *ask = &audit->pattern->ask;

    return rises(audit, ask, start - MIN(start, ask->width), end - MIN(end, ask->width));
}

/* Each interval begins where the last ended, at a whole multiple from the origin. */
static const struct audit_place *check_place(struct audit *audit, const char *record)
{
    uint64_t display = number(record, "\"display\":");
    uint64_t start = ticks(audit, record, "\"start\":");
    uint64_t end = start + ticks(audit, record, "\"length\":");

    REQUIRE(display < AUDIT_DISPLAYS_MAX, "too many displays: %s", record);

    struct audit_place *place = &audit->places[display];

    if (audit->end == 0)
        audit->origin = start;
    if (place->intervals == 0 || start != place->start) {
        u128 exact = (u128)place->intervals++ * audit->interval.num;

        EXPECT(record, start,
               audit->origin + (uint64_t)((exact + audit->interval.den - 1) / audit->interval.den));
        EXPECT(record, start, MAX(place->end, audit->origin));
    }
    place->start = start;
    place->end = end;
    audit->end = MAX(audit->end, end);
    return place;
}

static void check_activity(struct audit *audit, const char *record, const struct audit_place *place)
{
    bool is_beat = text_starts_with(after(record, "\"signal\":"), "\"beat\"");
    const struct train *train = is_beat ? &audit->pattern->beat : &audit->pattern->ask;
    uint64_t pulses = number(record, "\"pulses\":");
    uint64_t active = ticks(audit, record, "\"active\":");

    EXPECT(record, pulses, rises(audit, train, place->start, place->end));
    EXPECT(record, active, train_active(train, place->end) - train_active(train, place->start));
    if (is_beat && place == &audit->places[1]) {
        audit->beats += pulses;
        audit->active += active;
    }
}

static void check_spectrum(struct audit *audit, const char *record, const struct audit_place *place)
{
    uint64_t count = number(record, "\"count\":");

    EXPECT(record, count, widths(audit, place->start, place->end));
    if (count > 0) {
        EXPECT(record, ticks(audit, record, "\"min\":"), audit->pattern->ask.width);
        EXPECT(record, ticks(audit, record, "\"max\":"), audit->pattern->ask.width);
    }
    audit->timed += count;
}

/* The word is read a tick before ask rises, so it is the level of beat alone. */
static void check_wordmap(struct audit *audit, const char *record, const struct audit_place *place)
{
    const struct pattern *pattern = audit->pattern;
    uint64_t value = number(record, "\"value\":\"");
    uint64_t last = train_rises(&pattern->ask, place->end);
    uint64_t count = 0;

    for (uint64_t i = last - rises(audit, &pattern->ask, place->start, place->end); i < last; i++)
        count += train_level(&pattern->beat, train_rise(&pattern->ask, i) - 1) == value;
    EXPECT(record, number(record, "\"count\":"), count);
    audit->words += count;
}

static void check_state(const struct audit *audit, const char *record)
{
    const struct pattern *pattern = audit->pattern;
    uint64_t tick = ticks(audit, record, "\"time\":");

    EXPECT(record, tick, train_rise(&pattern->ask, train_rises(&pattern->ask, tick)));
    EXPECT(record, number(record, "\"beat\":"), train_level(&pattern->beat, tick));
}

static void check_interval(struct audit *audit, const char *record, const char *type)
{
    const struct audit_place *place = check_place(audit, record);

    if (ticks(audit, record, "\"covered\":") != place->end - place->start)
        REQUIRE(audit->gaps_allowed, "time is missing from %s", record);
    else if (text_starts_with(type, "activity"))
        check_activity(audit, record, place);
    else if (text_starts_with(type, "spectrum"))
        check_spectrum(audit, record, place);
    else
        check_wordmap(audit, record, place);
}

static void check(struct audit *audit, const char *record)
{
    const char *type = after(record, "\"type\":\"");

    audit->records++;
    if (text_starts_with(type, "gap")) {
        REQUIRE(audit->gaps_allowed, "there is a gap: %s", record);
        audit->gaps++;
    } else if (text_starts_with(type, "alert")) {
        audit->alerts++;
    } else if (text_starts_with(type, "state")) {
        check_state(audit, record);
    } else if (!text_starts_with(type, "source")) {
        check_interval(audit, record, type);
    }
}

bool audit_read(struct audit *audit)
{
    struct buffer *pending = &audit->pending;

    if (audit->output < 0)
        return false;

    ssize_t count = read(audit->output, buffer_room(pending, READ_SIZE), READ_SIZE);

    if (count == 0) {
        close(audit->output);
        audit->output = -1;
    }
    pending->size += (size_t)MAX(count, 0);

    char *line = buffer_text(pending);

    for (char *end = NULL; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        check(audit, line);
    }
    buffer_drop(pending, (size_t)(line - (char *)pending->bytes));
    return count != 0;
}

void audit_finish(struct audit *audit)
{
    const struct pattern *pattern = audit->pattern;
    int status = shell_finish(audit->process, 0);

    REQUIRE(status == 0 && audit->end > 0 && audit->pending.size == 0,
            "status %d after %" PRIu64 " records; the notes are:\n%s", status, audit->records,
            shell_run(0, "tail notes").out);
    buffer_free(&audit->pending);
    if (audit->gaps > 0)
        return;
    EXPECT("the end", audit->beats, rises(audit, &pattern->beat, audit->origin, audit->end));
    EXPECT("the end", audit->active,
           train_active(&pattern->beat, audit->end) - train_active(&pattern->beat, audit->origin));
    if (audit->places[2].intervals > 0) { /* all the displays, and not a lone activity */
        EXPECT("the end", audit->timed, widths(audit, audit->origin, audit->end));
        EXPECT("the end", audit->words, rises(audit, &pattern->ask, audit->origin, audit->end));
    }
}
