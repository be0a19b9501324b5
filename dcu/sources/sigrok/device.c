#include "dcu/sources/sigrok/device.h"

#include <poll.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"
#include "dcu/sources/sigrok/usb_socket.h"
#include "isa/opcodes.h"

/* Left alone, most drivers take their slowest rate. This is what USB 2 streams of 16 channels. */
#define USUAL_RATE UINT64_C(12000000)
/* With --loglevel 3, sigrok-cli says this of each packet of samples. */
#define SIZE_SIGN "unitsize = "
#define RETURN_PATIENCE_NS (5 * NS_PER_S)

enum { BUFFER_MIN = 4096, TRIAL_MAX = 1 << 16, RETURN_POLL_MS = 100 };

static void add_pair(word_list *arguments, const char *option, const char *value)
{
    words_add(arguments, option);
    words_add(arguments, value);
}

static bool refuse_choice(const struct sigrok_scan *scan, struct error *err)
{
    struct buffer list = { 0 };

    for (size_t i = 0; i < scan->analyzers.count; i++)
        buffer_printf(&list, "%s sigrok:%s (%s)", i ? "," : "", scan->analyzers.items[i].address,
                      scan->analyzers.items[i].name);
    if (scan->analyzers.count > 0)
        error_set(err, "%zu analyzers are attached; name one:%s", scan->analyzers.count,
                  buffer_text(&list));
    else if (*scan->trouble.text)
        *err = scan->trouble;
    else
        error_set(err, "no analyzer is attached; plug one in, or try sigrok:demo. One on a serial "
                       "port must be named, as in sigrok:ols,conn=/dev/ttyACM0");
    buffer_free(&list);
    return false;
}

/*
 * A scan gives an analyzer its firmware, and lists it without conn=. It then leaves the bus, for up
 * to three seconds. Whether it has come back is for the study to say.
 */
static void await_return(const char *driver, struct sigrok_waiter waiter)
{
    uint64_t deadline_ns = clock_now_ns() + RETURN_PATIENCE_NS;
    struct sigrok_reply reply = { 0 };
    word_list arguments = { 0 };

    add_pair(&arguments, "--driver", driver);
    words_add(&arguments, "--show");
    while (sigrok_cli_ask(&arguments, NULL, waiter, &reply, &(struct error){ 0 }) &&
           reply.status != 0 && clock_now_ns() < deadline_ns)
        poll(NULL, 0, RETURN_POLL_MS);
    sigrok_reply_free(&reply);
    words_free(&arguments);
}

bool sigrok_find_only(struct sigrok_address *address, struct sigrok_waiter waiter,
                      struct error *err)
{
    struct sigrok_scan scan;
    bool ok = sigrok_cli_scan(waiter, &scan, err) &&
              (scan.analyzers.count == 1 || refuse_choice(&scan, err));

    if (ok) {
        const char *found = scan.analyzers.items[0].address;

        address->driver = memory_slice(found, strcspn(found, ","));
        if (!strchr(found, ',') && !*scan.trouble.text)
            await_return(address->driver, waiter);
    }
    sigrok_scan_free(&scan);
    return ok;
}

/* It fails where the device's socket is empty, since another one may have its old address. */
static bool add_driver(const struct sigrok_device *device, word_list *arguments, struct error *err)
{
    const struct sigrok_address *address = device->address;
    char *conn = device->socket ? usb_socket_conn(device->socket) : memory_text(address->conn);
    struct buffer text = { 0 };

    if (device->socket && !conn)
        return FAIL(err, "USB socket %s is empty; plug it in there", basename(device->socket));
    buffer_printf(&text, "%s%s%s", address->driver, conn ? ":conn=" : "", conn ? conn : "");
    for (size_t i = 0; i < address->scan_options.count; i++)
        buffer_printf(&text, ":%s", address->scan_options.items[i]);
    add_pair(arguments, "--driver", buffer_text(&text));
    buffer_free(&text);
    free(conn);
    return true;
}

/* channel_group=NAME starts a list of its own, whose options are those of that group. */
static void add_options(const struct sigrok_device *device, word_list *arguments)
{
    const word_list *options = &device->address->options;
    struct buffer text = { 0 };

    if (device->asked_rate)
        buffer_printf(&text, ":samplerate=%" PRIu64, device->asked_rate);
    if (device->description.streams_if_told && !device->buffer)
        buffer_add_text(&text, ":continuous=on");
    for (size_t i = 0; i <= options->count; i++) {
        if (text.size > 0 &&
            (i == options->count || text_starts_with(options->items[i], "channel_group="))) {
            add_pair(arguments, "--config", buffer_text(&text) + 1);
            text.size = 0;
        }
        if (i < options->count)
            buffer_printf(&text, ":%s", options->items[i]);
    }
    buffer_free(&text);
}

/*
 * Analog channels must be off, or their values come as text among the samples. The demo device
 * blanks the wrong bits when some of its logic channels are off.
 */
static void add_channels(const struct sigrok_device *device, word_list *arguments)
{
    const word_list *channels = device->address->channels.count && !device->description.is_demo
                                    ? &device->address->channels
                                    : &device->description.logic;
    struct buffer text = { 0 };

    for (size_t i = 0; i < channels->count; i++)
        buffer_printf(&text, "%s%s", i ? "," : "", channels->items[i]);
    add_pair(arguments, "--channels", buffer_text(&text));
    buffer_free(&text);
}

/* Of that many samples, or with 0 of a stream. */
static void add_capture(const struct sigrok_device *device, uint64_t samples, const char *format,
                        word_list *arguments)
{
    add_options(device, arguments);
    add_channels(device, arguments);
    add_pair(arguments, "--output-format", format);
    if (samples)
        add_pair(arguments, "--samples", label_printf("%" PRIu64, samples).text);
    else
        words_add(arguments, "--continuous");
}

bool sigrok_device_capture(const struct sigrok_device *device, struct child *child,
                           struct error *err)
{
    word_list arguments = { 0 };

    add_capture(device, device->buffer, "binary", &arguments);

    bool ok = add_driver(device, &arguments, err) && sigrok_cli_start(child, &arguments, err);

    words_free(&arguments);
    return ok;
}

struct study {
    struct sigrok_device *device;
    struct sigrok_waiter waiter;
    word_list arguments; /* of the next question */
    struct sigrok_reply reply;
};

static bool ask(struct study *study, const char *enough, struct error *err)
{
    bool there = add_driver(study->device, &study->arguments, err);
    bool ok = there && sigrok_cli_ask(&study->arguments, enough, study->waiter, &study->reply, err);

    study->device->cause = there ? SIGROK_OTHER : SIGROK_NO_DEVICE;
    words_free(&study->arguments);
    return ok;
}

static bool blame_reply(struct study *study, struct error *err)
{
    study->device->cause =
        sigrok_cli_explain(buffer_text(&study->reply.messages), study->reply.status, err);
    return false;
}

static bool describe(struct study *study, struct error *err)
{
    struct sigrok_description *description = &study->device->description;

    words_add(&study->arguments, "--show");
    if (!ask(study, NULL, err))
        return false;
    if (study->reply.status != 0)
        return blame_reply(study, err);
    if (!sigrok_description_parse(buffer_text(&study->reply.output), description))
        return FAIL(err, "\"sigrok-cli --show\" names no device with its channels, as 0.7 does");
    if (!description->is_analyzer)
        return FAIL(err, "%.200s is no logic analyzer", description->model.name);
    return description->counts || (description->streams && !study->device->address->samples) ||
           FAIL(err, "%.200s cannot stop after a number of samples%s", description->model.name,
                description->streams
                    ? "; leave out samples="
                    : ", nor stream; save a capture with PulseView, and open that");
}

static bool refuse_channel(const word_list *logic, const char *channel, struct error *err)
{
    struct buffer list = { 0 };

    for (size_t i = 0; i < logic->count; i++)
        buffer_printf(&list, " %s", logic->items[i]);
    error_set(err, "channels: it has no logic channel \"%.60s\", but only%.800s", channel,
              buffer_text(&list));
    buffer_free(&list);
    return false;
}

static bool choose_channels(struct sigrok_device *device, struct error *err)
{
    const word_list *all = &device->description.model.channels;
    const word_list *logic = &device->description.logic;
    const word_list *wanted = device->address->channels.count ? &device->address->channels : logic;

    for (size_t i = 0; i < wanted->count; i++) {
        size_t bit = words_find(all, wanted->items[i]);

        if (bit == all->count || words_find(logic, wanted->items[i]) == logic->count)
            return refuse_channel(logic, wanted->items[i], err);
        ARRAY_PUSH(device->bits, (uint32_t)bit);
    }
    return true;
}

static bool refuse_rate(const struct sigrok_device *device, struct error *err)
{
    struct buffer list = { 0 };

    for (size_t i = 0; i < device->description.rates.count; i++)
        buffer_printf(&list, "%s %s", i ? "," : "; it has",
                      units_hertz((double)device->description.rates.items[i]).text);
    error_set(err, "samplerate: it does not sample at %s%.800s",
              units_hertz((double)device->asked_rate).text, buffer_text(&list));
    buffer_free(&list);
    return false;
}

static bool learn_rate(struct study *study, struct error *err)
{
    struct sigrok_device *device = study->device;

    device->asked_rate = device->address->rate;
    if (!device->asked_rate && device->description.rates.count > 0)
        device->asked_rate = sigrok_rate_up_to(&device->description, USUAL_RATE);
    add_options(device, &study->arguments);
    add_pair(&study->arguments, "--get", "samplerate");
    if (!ask(study, NULL, err))
        return false;
    if (strstr(buffer_text(&study->reply.messages), "set device option 'samplerate'"))
        return refuse_rate(device, err);
    if (study->reply.status != 0)
        return blame_reply(study, err);
    return units_parse_whole(text_trim(buffer_text(&study->reply.output)), 1, SIGROK_RATE_MAX,
                             &device->rate, err) ||
           FAIL_AT(err, "the rate that sigrok-cli gives");
}

/* A second's worth, if it holds that much. */
static uint64_t choose_buffer(const struct sigrok_device *device)
{
    uint64_t most = device->description.samples_max;

    if (device->address->samples || device->description.streams)
        return device->address->samples;
    return MIN(MAX(device->rate, BUFFER_MIN), most ? most : UINT64_MAX);
}

/* The width of a sample depends on the driver, and for some on the channels that are on. */
static bool try_capture(struct study *study, struct error *err)
{
    struct sigrok_device *device = study->device;
    uint64_t samples = device->description.streams ? CLAMP(device->rate / 100, 1, TRIAL_MAX)
                                                   : MIN(device->buffer, BUFFER_MIN);

    add_capture(device, device->description.counts ? samples : 0, "null", &study->arguments);
    add_pair(&study->arguments, "--loglevel", "3");
    if (!ask(study, device->description.counts ? NULL : SIZE_SIGN, err))
        return false;

    const char *messages = buffer_text(&study->reply.messages);
    const char *sign = strstr(messages, SIZE_SIGN);

    if (strstr(messages, "Received SR_DF_ANALOG"))
        return FAIL(err, "some of its channels are analog; name the others, as in channels=D0+D1");
    if (!sign && study->reply.status == 0)
        return FAIL(err, "it sends no samples; lower samplerate=, or try another USB socket");
    if (!sign)
        return blame_reply(study, err);
    device->sample_size = strtoul(sign + strlen(SIZE_SIGN), NULL, 10);
    if (device->sample_size > ISA_RAW_PROBES / 8)
        return FAIL(err, "its samples have more than %d bits", ISA_RAW_PROBES);
    for (size_t i = 0; i < device->bits.count; i++)
        if (device->bits.items[i] >= 8 * device->sample_size)
            return FAIL(err, "its samples have no bit for %.60s; name the others in channels=",
                        device->description.model.channels.items[device->bits.items[i]]);
    return true;
}

bool sigrok_device_study(struct sigrok_device *device, struct sigrok_waiter waiter,
                         struct error *err)
{
    struct study study = { .device = device, .waiter = waiter };
    bool ok = describe(&study, err) && choose_channels(device, err) && learn_rate(&study, err);

    device->buffer = choose_buffer(device);
    ok = ok && try_capture(&study, err);
    sigrok_reply_free(&study.reply);
    return ok;
}

void sigrok_device_free(struct sigrok_device *device)
{
    sigrok_description_free(&device->description);
    free(device->bits.items);
}

bool sigrok_device_equals(const struct sigrok_device *a, const struct sigrok_device *b)
{
    return a->rate == b->rate && a->sample_size == b->sample_size && a->buffer == b->buffer &&
           a->bits.count == b->bits.count &&
           memcmp(a->bits.items, b->bits.items, a->bits.count * sizeof *a->bits.items) == 0;
}
