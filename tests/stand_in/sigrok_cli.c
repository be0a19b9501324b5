/*
 * Stands in for sigrok-cli 0.7.2 with an analyzer attached, and fails on request. Its messages and
 * its ways follow the sources of that program and of libsigrok 0.5.2. Files in the present folder
 * steer it:
 *
 *   attached  names a row of `devices` or of `refusals`; "fresh" leaves the bus after a scan
 *   script    has a line "FAULT SAMPLES" for each capture in turn; after those, captures are sound
 *   pattern   if there, has the bytes that it sends round and round; else the samples count from 0
 *
 * It adds its command line to "calls", and for each capture its process to "captures", the whole
 * samples that it sent to "sent", the microseconds of processor that it took to "used", and the
 * most milliseconds that a packet had to wait to "late".
 */
#include <getopt.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"

#define MHZ UINT64_C(1000000)

enum { PATTERN_BYTES = 1 << 22, PACKETS_A_SECOND = 100 };

static const struct device {
    const char *name, *driver, *model;
    unsigned channels;
    const char *options;
    uint64_t memory; /* in samples; 0 where it streams */
} devices[] = {
    { "fx2", "fx2lafw", "Cypress FX2 [S/N: Cypress FX2]", 16,
      .options = "continuous: on, off\n    limit_samples: 0 (current)" },
    { "fx2-8", "fx2lafw", "Saleae Logic", 8,
      .options = "continuous: on, off\n    limit_samples: 0 (current)" },
    { "dslogic", "dreamsourcelab-dslogic", "DreamSourceLab DSLogic Plus", 16,
      .options = "continuous: on, off (current)\n    limit_samples: 0 (current)" },
    { "pro", "saleae-logic-pro", "Saleae Logic Pro 16", 16, .options = "continuous: on, off" },
    { "cube", "zeroplus-logic-cube", "ZEROPLUS LAP-C(16032)", 16,
      "Maximum number of samples: 32768", 32768 },
};

static const struct refusal {
    const char *name, *messages;
    unsigned found; /* by a scan */
} refusals[] = {
    { "none", "No devices found.", 0 },
    { "two", "2 devices found. Use --scan to show them, and select one to show.", 2 },
    { "forbidden",
      "sr: fx2lafw: Failed to open potential device with VID:PID 0925:3881: "
      "LIBUSB_ERROR_ACCESS.\nNo devices found.",
      0 },
    { "bare",
      "sr: resource: Failed to open resource 'fx2lafw-saleae-logic.fw' (use loglevel 5/spew for "
      "details).\nsr: fx2lafw: Firmware upload failed for device 1.7 (logical), name "
      "fx2lafw-saleae-logic.fw.\nsr: fx2lafw: Unable to open device.\nFailed to open device.",
      1 },
    { "busy",
      "sr: fx2lafw: Unable to claim USB interface. Another program or driver has already claimed "
      "it.\nFailed to open device.",
      1 },
};

static const uint64_t rates[] = { 20000, 500000, MHZ, 6 * MHZ, 12 * MHZ, 24 * MHZ, 100 * MHZ };

struct call {
    const struct device *device;
    const char *driver, *config, *channels;
    int action; /* the letter of its option */
    uint64_t samples, rate;
    bool verbose;
    size_t sample_size;
};

static void add_line(const char *path, uint64_t number)
{
    FILE *file = fopen(path, "ae");

    if (!file || fprintf(file, "%" PRIu64 "\n", number) < 0 || fclose(file) != 0)
        abort();
}

/* Copies that line, from 1, if it is there. Gives the number of lines. */
static unsigned read_line(const char *path, unsigned wanted, char out[64])
{
    FILE *file = fopen(path, "re");
    unsigned count = 0;

    for (char line[64]; file && fgets(line, sizeof line, file);)
        if (++count == wanted)
            snprintf(out, 64, "%.*s", (int)strcspn(line, "\n"), line);
    if (file)
        fclose(file);
    return count;
}

static _Noreturn void fail(const char *messages)
{
    fprintf(stderr, "%s\n", messages);
    exit(1);
}

static void print_device(const struct device *device, unsigned address)
{
    printf("%s:conn=1.%u - %s with %u channels:", device->driver, address, device->model,
           device->channels);
    for (unsigned i = 0; i < device->channels; i++)
        printf(" D%u", i);
    printf("\n");
}

static void scan(const struct device *device, const struct refusal *refusal)
{
    printf("The following devices were found:\n"
           "demo - Demo device with 2 channels: D0 A0\n"
           "victor-dmm:conn=1.3 - Victor with 1 channel: P1\n");
    for (unsigned i = 0; i < (refusal ? refusal->found : 1); i++)
        print_device(device, 7 + i);
    if (refusal && (strstr(refusal->messages, "ACCESS") || strstr(refusal->messages, "resource")))
        fprintf(stderr, "%.*s\n", (int)strcspn(refusal->messages, "\n"), refusal->messages);
}

static void show(const struct device *device)
{
    print_device(device, 7);
    printf("Supported configuration options:\n    %s\n    samplerate - supported samplerates:\n",
           device->options);
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        printf("      %" PRIu64 " %s%s\n", rates[i] / (rates[i] < MHZ ? 1000 : MHZ),
               rates[i] < MHZ ? "kHz" : "MHz", i == 0 ? " (current)" : "");
    printf("    Supported triggers: 0 1 r f e \n");
}

/* The device with a memory rounds a rate down, as those with a divider do. */
static uint64_t set_rate(const struct call *call)
{
    const char *given = strstr(call->config, "samplerate=");
    uint64_t asked = given ? strtoull(strchr(given, '=') + 1, NULL, 10) : rates[0];

    for (size_t i = COUNT_OF(rates); i-- > 0;)
        if (rates[i] == asked || (call->device->memory && rates[i] < asked))
            return rates[i];
    fail("Failed to set device option 'samplerate': invalid argument.");
}

static void put(const void *bytes, size_t size)
{
    if (fwrite(bytes, 1, size, stdout) != size || fflush(stdout) != 0)
        exit(1);
}

static size_t make_pattern(uint8_t *pattern, size_t sample_size)
{
    FILE *file = fopen("pattern", "rbe");
    size_t size = file ? fread(pattern, 1, PATTERN_BYTES, file) : sample_size << 16;

    for (size_t i = 0; !file && i < size; i++)
        pattern[i] = (uint8_t)(i / sample_size >> 8 * (i % sample_size));
    if (file)
        fclose(file);
    return size;
}

/* In packets, each when its last sample is due. As a key does, the end of its input stops it. */
static uint64_t send_samples(const struct call *call, uint64_t rate, uint64_t first, uint64_t end)
{
    static uint8_t pattern[PATTERN_BYTES];
    size_t size = make_pattern(pattern, call->sample_size);
    uint64_t began_ns = clock_now_ns();
    uint64_t sent = first;
    uint64_t late_ns = 0;

    while (sent < end) {
        uint64_t next = MIN(sent + rate / PACKETS_A_SECOND, end);
        uint64_t due_ns = began_ns + (uint64_t)((u128)(next - first) * NS_PER_S / rate);
        struct pollfd input = { .fd = call->samples ? -1 : STDIN_FILENO, .events = POLLIN };

        if (poll(&input, 1, clock_timeout_ms(due_ns)) > 0)
            break;
        for (size_t at = sent * call->sample_size, part = 0; at < next * call->sample_size;
             at += part) {
            part = MIN(next * call->sample_size - at, size - at % size);
            put(pattern + at % size, part);
        }
        sent = next;
        late_ns = MAX(late_ns, clock_now_ns() - MIN(due_ns, clock_now_ns()));
    }
    add_line("late", late_ns / NS_PER_MS);
    return sent;
}

/* In two parts, so that a reader may get either alone. */
static void state_rate(uint64_t rate)
{
    put("META samp", strlen("META samp"));
    usleep(2000);
    printf("lerate: %" PRIu64 "\n", rate);
}

static void capture(const struct call *call)
{
    char fault[64] = "sound";

    add_line("captures", (uint64_t)getpid());
    read_line("script", read_line("captures", 0, NULL), fault);

    char *space = strchr(fault, ' ');
    uint64_t end = space ? strtoull(space, NULL, 10) : call->samples ? call->samples : UINT64_MAX;
    uint64_t rate = call->rate / (strstr(fault, "slow") ? 4 : strstr(fault, "halved") ? 2 : 1);
    uint64_t sent = 0;

    if (strstr(fault, "halved") || strstr(fault, "chatty"))
        state_rate(rate);
    if (strstr(fault, "chatty")) {
        printf("FRAME-BEGIN\n");
        sent = send_samples(call, rate, 0, end / 2);
        state_rate(rate);
    }
    sent = send_samples(call, rate, sent, end);
    add_line("sent", sent);
    add_line("used", (uint64_t)clock() * MHZ / CLOCKS_PER_SEC);
    if (strstr(fault, "chatty"))
        printf("FRAME-END\n");
    if (strstr(fault, "unplug") && rename("attached", "detached") != 0)
        abort();
    if (strstr(fault, "die")) {
        put("\377", 1);
        raise(SIGKILL);
    }
    while (strstr(fault, "stall"))
        pause();
}

static void acquire(struct call *call)
{
    const struct device *device = call->device;
    bool is_fx2 = strcmp(device->driver, "fx2lafw") == 0;
    bool wide = !is_fx2 || strstr(call->channels, "D8") || strstr(call->channels, "D9") ||
                strstr(call->channels, "D15");

    call->sample_size = wide ? 2 : 1;
    if (!call->samples && device->memory)
        fail("This device does not support continuous sampling.");
    if (call->samples && !device->memory && !strstr(device->options, "limit_samples"))
        fail("Failed to configure sample limit.");
    if (device->memory && call->samples > device->memory)
        fail("The device can store only 32768 samples with the current settings.");
    if (is_fx2 && wide && call->rate > 12 * MHZ)
        fail("sr: fx2lafw: Unable to sample at 24000000Hz when collecting 16-bit samples.\n"
             "Failed to start session.");
    if (strstr(device->options, "off (current)") && !call->samples &&
        !strstr(call->config, "continuous=on"))
        return;
    if (!call->verbose) {
        capture(call);
        return;
    }
    fprintf(stderr, "cli: Received SR_DF_LOGIC (512 bytes, unitsize = %zu).\n", call->sample_size);
    if (!call->samples)
        getchar();
}

static struct call parse(int argc, char **argv)
{
    static const struct option options[] = {
        { "driver", true, NULL, 'd' },
        { "config", true, NULL, 'c' },
        { "channels", true, NULL, 'C' },
        { "loglevel", true, NULL, 'l' },
        { "output-format", true, NULL, 'O' },
        { "samples", true, NULL, 'n' },
        { "continuous", false, NULL, 'n' },
        { "get", true, NULL, 'g' },
        { "scan", false, NULL, 'S' },
        { "show", false, NULL, 's' },
        { NULL, false, NULL, 0 },
    };
    struct call call = { .driver = "", .config = "", .channels = "D15" };
    FILE *calls = fopen("calls", "ae");

    for (int i = 1; calls && i < argc; i++)
        fprintf(calls, "%s%c", argv[i], i + 1 < argc ? ' ' : '\n');
    if (calls)
        fclose(calls);
    for (int letter = 0; (letter = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        const char *value = optarg ? optarg : "";

        call.driver = letter == 'd' ? value : call.driver;
        call.config = letter == 'c' ? value : call.config;
        call.channels = letter == 'C' ? value : call.channels;
        call.samples = letter == 'n' ? strtoull(value, NULL, 10) : call.samples;
        call.verbose |= letter == 'l';
        call.action = strchr("ngSs?", letter) ? letter : call.action;
    }
    return call;
}

int main(int argc, char **argv)
{
    struct call call = parse(argc, argv);
    const struct refusal *refusal = NULL;
    char attached[64] = "none";

    read_line("attached", 1, attached);
    call.device = &devices[0];
    for (size_t i = 0; i < COUNT_OF(devices); i++)
        call.device = strcmp(attached, devices[i].name) == 0 ? &devices[i] : call.device;
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        refusal = strcmp(attached, refusals[i].name) == 0 ? &refusals[i] : refusal;
    if (strcmp(attached, "fresh") == 0 && call.action == 'S') {
        printf("fx2lafw - Cypress FX2 with 1 channel: D0\n");
        return 0;
    }
    if (strcmp(attached, "fresh") == 0 && read_line("calls", 0, NULL) <= 4)
        refusal = &refusals[0];
    if (call.action == 'S') {
        scan(call.device, refusal);
        return 0;
    }
    if (call.action == 's')
        printf("Driver functions:\n    %s\n",
               strstr(call.driver, "-dmm") ? "Multimeter" : "Logic analyzer");
    if (refusal || strncmp(call.driver, call.device->driver, strlen(call.device->driver)) != 0)
        fail(refusal ? refusal->messages : "No devices found.");
    call.rate = set_rate(&call);
    if (call.action == 's')
        show(call.device);
    else if (call.action == 'g')
        printf("%" PRIu64 "\n", call.rate);
    else
        acquire(&call);
    return 0;
}
