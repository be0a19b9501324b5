/*
 * "gpio:": edges of Linux GPIO lines, as the kernel stamped them. Each turn notes the time, empties
 * every chip's queue into the timeline, and releases what is older than the hold. An overflow,
 * which sequence numbers reveal, and a chip that is removed both make that chip's lane blind for a
 * while.
 */
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "dcu/sources/gpio/request.h"
#include "dcu/sources/io/presence.h"
#include "dcu/sources/source.h"

/* Sparse edges gather for this long between turns: a chunk for each would use the backlog up. */
#define TURN_NS (NS_PER_MS / 4)

struct chip {
    struct gpio_bank *bank;
    uint32_t lane;
    int fd; /* of the request; -1 while the chip is gone */
    struct gpio_grant grant;
    uint32_t sequence; /* the highest number that has been read */
    uint64_t seen_ns;  /* the time of the latest event */
    uint64_t retry_ns;
    bool blind; /* its levels are yet to be read */
};

struct gpio {
    struct chunk_writer *out;
    struct gpio_address address;
    struct chip chips[TIMELINE_LANES];
    struct timeline timeline;
    struct gpio_v2_line_event batch[GPIO_QUEUE];
    size_t turn_edges; /* that the last turn read */
};

static uint64_t bit_of(const struct chip *chip, const struct gpio_v2_line_event *event)
{
    for (uint32_t i = 0; i < chip->bank->count; i++)
        if (chip->grant.offsets[i] == event->offset)
            return UINT64_C(1) << i;
    return 0;
}

static bool is_rise(const struct gpio_v2_line_event *event)
{
    return event->id == GPIO_V2_LINE_EVENT_RISING_EDGE;
}

static void lose_levels(struct gpio *gpio, struct chip *chip, uint64_t lost)
{
    chip->seen_ns = MAX(chip->seen_ns, 1);
    timeline_add(&gpio->timeline, (struct event){ chip->seen_ns, EVENT_BLIND, chip->lane, lost });
    chip->blind = true;
}

/*
 * Finds the levels just before `events`, which are all that the queue held. A line that has one
 * was at the opposite of its first; any other is still as it was.
 */
static bool recover_levels(struct gpio *gpio, struct chip *chip,
                           const struct gpio_v2_line_event *events, size_t count, uint64_t time_ns)
{
    struct gpio_v2_line_values levels = { .mask = low_bits(chip->bank->count) };

    if (ioctl(chip->fd, GPIO_V2_LINE_GET_VALUES_IOCTL, &levels) != 0)
        return false;
    for (size_t i = count; i-- > 0;) {
        uint64_t bit = bit_of(chip, &events[i]);

        levels.bits = is_rise(&events[i]) ? levels.bits & ~bit : levels.bits | bit;
        time_ns = MIN(time_ns, events[i].timestamp_ns - 1);
    }
    /* At the very start, `seen_ns` is 0, and these are the levels at tick 0. */
    chip->seen_ns = chip->seen_ns ? MAX(chip->seen_ns, time_ns) : 0;
    timeline_add(&gpio->timeline,
                 (struct event){ chip->seen_ns, EVENT_SIGHT, chip->lane, levels.bits });
    chip->seen_ns = MAX(chip->seen_ns, 1);
    chip->blind = false;
    return true;
}

static int compare_sequence(const void *a, const void *b)
{
    const struct gpio_v2_line_event *first = a;
    const struct gpio_v2_line_event *second = b;

    return (int32_t)(first->seqno - second->seqno);
}

/*
 * Only a full queue can have dropped events; in any other, a hole in the numbers is an event still
 * on its way. Returns the first event of the last unbroken run.
 */
static size_t find_survivors(struct gpio *gpio, struct chip *chip, size_t count)
{
    struct gpio_v2_line_event *events = gpio->batch;
    size_t first = count - 1;

    if (count < GPIO_QUEUE)
        return 0;
    qsort(events, count, sizeof *events, compare_sequence);
    while (first > 0 && events[first - 1].seqno + 1 == events[first].seqno)
        first--;

    int32_t lost = (int32_t)(events[first].seqno - chip->sequence - 1);

    if (lost <= 0)
        return 0;
    lose_levels(gpio, chip, (uint64_t)lost);
    return first;
}

static void add_edge(struct gpio *gpio, struct chip *chip, uint64_t time_ns, uint64_t bit,
                     bool rise)
{
    timeline_add(&gpio->timeline,
                 (struct event){ time_ns, rise ? EVENT_RISE : EVENT_FALL, chip->lane, bit });
    chip->seen_ns = MAX(chip->seen_ns, time_ns);
}

/* One read takes the whole queue. False, with errno set, if the chip has gone. */
static bool drain(struct gpio *gpio, struct chip *chip, uint64_t now_ns)
{
    ssize_t size = read(chip->fd, gpio->batch, sizeof gpio->batch);

    if (size < 0 && errno != EAGAIN && errno != EINTR)
        return false;

    size_t count = (size_t)MAX(size, 0) / sizeof *gpio->batch;
    size_t first = find_survivors(gpio, chip, count);

    gpio->turn_edges += count;
    if (chip->blind && !recover_levels(gpio, chip, gpio->batch + first, count - first, now_ns))
        return false;
    for (size_t i = first; i < count; i++) {
        const struct gpio_v2_line_event *event = &gpio->batch[i];

        add_edge(gpio, chip, event->timestamp_ns, bit_of(chip, event), is_rise(event));
        if ((int32_t)(event->seqno - chip->sequence) > 0)
            chip->sequence = event->seqno;
    }
    return true;
}

static bool open_chip(struct chip *chip, struct error *err)
{
    chip->fd = gpio_request(chip->bank, &chip->grant, err);
    chip->sequence = 0;
    chip->blind = true;
    chip->retry_ns = clock_now_ns() + PRESENCE_RETRY_NS;
    return chip->fd >= 0;
}

static void poll_chip(struct gpio *gpio, struct chip *chip, uint64_t now_ns)
{
    if (chip->fd < 0 && now_ns >= chip->retry_ns && open_chip(chip, &(struct error){ 0 })) {
        chip->seen_ns = clock_now_ns();
        presence_regained(gpio->out, chip->bank->chip);
    }
    if (chip->fd >= 0 && !drain(gpio, chip, now_ns)) {
        presence_lost(gpio->out, chip->bank->chip, strerror(errno));
        lose_levels(gpio, chip, 0);
        close(chip->fd);
        chip->fd = -1;
    }
}

/* Returns when the next turn is due, if no edge comes first. */
static uint64_t take_turn(struct gpio *gpio)
{
    struct timeline *timeline = &gpio->timeline;
    uint64_t hold_ns = gpio->address.hold_ns;
    uint64_t now_ns = clock_now_ns();
    uint64_t due_ns = now_ns + CHUNK_WRITER_FLUSH_NS;
    uint64_t ripe_ns = now_ns - MIN(now_ns, hold_ns);

    gpio->turn_edges = 0;
    pthread_mutex_lock(&gpio->out->lock);
    for (uint32_t i = 0; i < gpio->address.count; i++)
        poll_chip(gpio, &gpio->chips[i], now_ns);
    /* Nobody waits for a quiet line, so a late edge can be given longer there. */
    timeline_release(timeline, ripe_ns, ripe_ns - MIN(ripe_ns, CHUNK_WRITER_FLUSH_NS));
    if (timeline->waiting.count > 0)
        due_ns = MIN(due_ns, timeline->waiting.items[0].time_ns + hold_ns);
    pthread_mutex_unlock(&gpio->out->lock);
    return due_ns;
}

static bool await_edges(struct gpio *gpio, uint64_t due_ns)
{
    struct pollfd watch[TIMELINE_LANES + 1];

    for (uint32_t i = 0; i < gpio->address.count; i++)
        watch[i] = (struct pollfd){ .fd = gpio->chips[i].fd, .events = POLLIN };
    if (gpio->turn_edges < GPIO_QUEUE / 8)
        chunk_writer_sleep(gpio->out, clock_now_ns() + TURN_NS);
    return chunk_writer_poll(gpio->out, watch, gpio->address.count, due_ns);
}

/* The kernel reports no edges of an output, so its own are stamped here. */
static bool set_output(void *context, uint32_t probe, bool level, struct error *err)
{
    struct gpio *gpio = context;
    struct chip *chip = probe / 64 < gpio->address.count ? &gpio->chips[probe / 64] : NULL;
    struct gpio_line *line = chip ? &chip->bank->lines[probe % 64] : NULL;
    uint64_t bit = UINT64_C(1) << probe % 64;
    struct gpio_v2_line_values values = { .bits = level ? bit : 0, .mask = bit };

    if (!line || !(line->flags & GPIO_V2_LINE_FLAG_OUTPUT))
        return FAIL(err, "that line is not an output; put output=0 or output=1 after it in gpio:");
    if (chip->fd < 0 || ioctl(chip->fd, GPIO_V2_LINE_SET_VALUES_IOCTL, &values) != 0)
        return FAIL(err, "cannot set line %s of %s: %s; check the device", line->name,
                    chip->bank->chip, strerror(chip->fd < 0 ? ENODEV : errno));
    if (line->level != level && !chip->blind)
        add_edge(gpio, chip, clock_now_ns(), bit, level);
    line->level = level;
    return true;
}

/* A probe has the name that was typed, after its chip's where there are several. */
static void declare_lines(struct gpio *gpio, const struct chip *chip)
{
    for (uint32_t i = 0; i < chip->bank->count; i++) {
        const struct gpio_line *line = &chip->bank->lines[i];
        char *name = gpio->address.count > 1 ? memory_format("%s.%s", chip->bank->chip, line->name)
                                             : memory_text(line->name);
        bool output = line->flags & GPIO_V2_LINE_FLAG_OUTPUT;

        chunk_writer_declare(gpio->out,
                             &(struct probe){ .name = name,
                                              .id = 64 * chip->lane + i,
                                              .kind = output ? PROBE_OUTPUT : PROBE_WIRE });
        free(name);
    }
}

static bool watch_chips(struct gpio *gpio, struct error *err)
{
    struct chunk_writer *out = gpio->out;
    struct source_info info = { .format = "GPIO edges",
                                .timebase = timebase_seconds(RATIO(1, NS_PER_S), 0),
                                .length = TICK_NEVER,
                                .displays = "" };

    for (uint32_t i = 0; i < gpio->address.count; i++) {
        if (!open_chip(&gpio->chips[i], err))
            return false;
        declare_lines(gpio, &gpio->chips[i]);
    }
    out->lanes = gpio->address.count;
    chunk_writer_offer(out, (struct outputs){ .set = set_output, .context = gpio });
    chunk_writer_begin(out, info, 0);
    while (await_edges(gpio, take_turn(gpio)))
        continue;
    chunk_writer_offer(out, (struct outputs){ 0 });
    chunk_writer_gap(out, NULL); /* its reason may be the timeline's */
    return true;
}

static bool run(const char *address, const struct source_options *options, struct chunk_writer *out,
                struct error *err)
{
    if (options->raw || options->rate.num)
        return FAIL(err, "gpio: has edges, not samples; leave out --raw and --rate");

    struct gpio *gpio = NEW(struct gpio);
    char *text = memory_text(address);

    gpio->out = gpio->timeline.out = out;
    for (uint32_t i = 0; i < TIMELINE_LANES; i++)
        gpio->chips[i] = (struct chip){ .bank = &gpio->address.banks[i], .lane = i, .fd = -1 };

    bool ok = gpio_address_parse(text, &gpio->address, err) && watch_chips(gpio, err);

    for (uint32_t i = 0; i < TIMELINE_LANES; i++)
        if (gpio->chips[i].fd >= 0)
            close(gpio->chips[i].fd);
    timeline_free(&gpio->timeline);
    free(gpio);
    free(text);
    return ok;
}

const struct source_driver gpio_driver = { .scheme = "gpio", .kind = SOURCE_LIVE, .run = run };
