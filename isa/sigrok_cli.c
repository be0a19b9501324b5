#include "isa/sigrok_cli.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/text.h"

/* Loading firmware and an FPGA takes seconds, and so may one buffer over a serial line. */
#define PATIENCE_S 60

enum { OUTPUT_MAX = 1 << 20, POLL_MS = 10 };

/* The first that fits counts, so causes stand before what follows from them. */
static const struct remedy {
    const char *sign, *text;
    enum sigrok_cause cause;
    bool hides; /* a scan may miss the analyzer for it, or list one that will not work */
} remedies[] = {
    { "LIBUSB_ERROR_ACCESS",
      "this user may not open the analyzer: run \"sudo adduser $USER plugdev\", log in anew, and "
      "plug it in again",
      .hides = true },
    { "Permission denied", "add this user to the group that owns the port, which is often dialout",
      .hides = true },
    { "open resource 'fx2lafw-",
      "its firmware is missing: sudo apt install sigrok-firmware-fx2lafw", .hides = true },
    { "open resource '",
      "that firmware is missing, and comes from the analyzer's maker: extract it with sigrok-util, "
      "and put it in /usr/share/sigrok-firmware",
      .hides = true },
    { "already claimed", .text = "close the program that has it, such as PulseView; to share it, "
                                 "use dcu --listen" },
    { "LIBUSB_ERROR_BUSY", .text = "close the program that has it, such as PulseView; to share it, "
                                   "use dcu --listen" },
    { "Unable to sample at", .text = "lower samplerate=, or name fewer channels=" },
    { "devices found. Use --scan", .text = "choose one with conn=, as \"pdu devices\" lists them" },
    { "only supports one device", .text = "choose one with conn=, as \"pdu devices\" lists them" },
    { "Driver ", .text = "\"pdu devices\" lists what is attached, and sigrok-cli -L all drivers" },
    { "device option '", .text = "\"sigrok-cli -d DRIVER --show\" lists the options; channels "
                                 "are joined with +, as in channels=D0=irq+D1=isr" },
    { "with the current settings", .text = "change samples=" },
    { "No devices found", "plug it in; one on a serial port needs conn=, such as conn=/dev/ttyACM0",
      .cause = SIGROK_NO_DEVICE },
    { "has been disconnected", "plug it in", .cause = SIGROK_NO_DEVICE },
};

bool sigrok_cli_start(struct child *child, const word_list *arguments, struct error *err)
{
    word_list all = { 0 };

    words_add(&all, "sigrok-cli");
    words_add_all(&all, arguments);
    ARRAY_PUSH(all, NULL);

    int failure = child_start(child, all.items);

    words_free(&all);
    if (failure == ENOENT)
        return FAIL(err, "USB analyzers need sigrok-cli, which is not on PATH: sudo apt install "
                         "sigrok-cli sigrok-firmware-fx2lafw");
    return !failure || FAIL(err, "cannot run sigrok-cli: %s", strerror(failure));
}

static bool hear_out(struct child *child, const char *enough, struct sigrok_waiter waiter,
                     struct buffer *output, struct error *err)
{
    uint64_t deadline_ns = clock_now_ns() + PATIENCE_S * NS_PER_S;

    while (child->output >= 0 && !(enough && strstr(buffer_text(&child->messages), enough))) {
        struct pollfd watch[] = { { .fd = child->output, .events = POLLIN },
                                  { .fd = child->errors, .events = POLLIN } };

        poll(watch, COUNT_OF(watch), POLL_MS);
        output->size = MIN(output->size, OUTPUT_MAX);
        output->size += child_read(child, buffer_room(output, 1 << 16), 1 << 16);
        if (waiter.go_on && !waiter.go_on(waiter.context))
            return FAIL(err, "stopped before sigrok-cli answered");
        if (clock_now_ns() > deadline_ns)
            return FAIL(err, "sigrok-cli has not answered in %d s; plug the analyzer in again",
                        PATIENCE_S);
    }
    return true;
}

bool sigrok_cli_ask(const word_list *arguments, const char *enough, struct sigrok_waiter waiter,
                    struct sigrok_reply *reply, struct error *err)
{
    struct child child = { .messages = reply->messages };

    reply->output.size = 0;

    bool ok = sigrok_cli_start(&child, arguments, err) &&
              hear_out(&child, enough, waiter, &reply->output, err);

    reply->status = child_stop(&child);
    reply->messages = child.messages;
    return ok;
}

void sigrok_reply_free(struct sigrok_reply *reply)
{
    buffer_free(&reply->output);
    buffer_free(&reply->messages);
}

/* The line in which `at` lies, without libsigrok's mark and the full stop. The caller frees it. */
static char *line_around(const char *text, const char *at)
{
    while (at > text && at[-1] != '\n')
        at--;
    at += text_starts_with(at, "sr: ") ? strlen("sr: ") : 0;

    size_t length = MIN(strcspn(at, "\n"), 300);

    return memory_slice(at, length - (length > 0 && at[length - 1] == '.'));
}

static const struct remedy *find_remedy(const char *messages)
{
    for (size_t i = 0; i < COUNT_OF(remedies); i++)
        if (strstr(messages, remedies[i].sign))
            return &remedies[i];
    return NULL;
}

enum sigrok_cause sigrok_cli_explain(const char *messages, int status, struct error *err)
{
    const struct remedy *remedy = find_remedy(messages);
    size_t length = strlen(messages);
    char *line = line_around(messages, remedy ? strstr(messages, remedy->sign)
                                              : messages + length - (length > 0));

    if (remedy)
        error_set(err, "sigrok-cli says \"%s\"; %s", line, remedy->text);
    else if (WIFSIGNALED(status))
        error_set(err, "sigrok-cli died: %s", strsignal(WTERMSIG(status)));
    else if (*line && !text_starts_with(line, "cli: "))
        error_set(err, "sigrok-cli says \"%s\"", line);
    else
        error_set(err, "sigrok-cli ended with status %d, and no message", WEXITSTATUS(status));
    free(line);
    return remedy ? remedy->cause : SIGROK_OTHER;
}

static const char *find_last(const char *text, const char *part)
{
    const char *last = NULL;

    for (const char *at = text; (at = strstr(at, part)) != NULL; at++)
        last = at;
    return last;
}

bool sigrok_model_parse(const char *line, struct sigrok_model *out)
{
    const char *dash = strchr(line, ' ');
    const char *with = find_last(line, " with ");
    const char *list = with ? strchr(with, ':') : NULL;

    if (!list || dash == line || !text_starts_with(dash, " - ") || with < dash + 2)
        return false;

    const char *name = MIN(dash + strlen(" - "), with);
    char *names = memory_text(list + 1);
    char *rest = NULL;

    *out = (struct sigrok_model){ .address = memory_slice(line, (size_t)(dash - line)),
                                  .name = memory_slice(name, (size_t)(with - name)) };
    if (strchr(out->address, ':'))
        *strchr(out->address, ':') = ',';
    for (char *word = strtok_r(names, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        words_add(&out->channels, word);
    free(names);
    if (out->channels.count > 0 &&
        strtoul(with + strlen(" with "), NULL, 10) == out->channels.count)
        return true;
    sigrok_model_free(out);
    return false;
}

void sigrok_model_free(struct sigrok_model *model)
{
    free(model->address);
    free(model->name);
    words_free(&model->channels);
    *model = (struct sigrok_model){ 0 };
}

/* A scan also finds multimeters, scopes and supplies. A driver says what it is before it opens one.
 */
static bool is_analyzer(const struct sigrok_model *model, struct sigrok_waiter waiter)
{
    char *driver = memory_slice(model->address, strcspn(model->address, ","));
    struct sigrok_reply reply = { 0 };
    word_list arguments = { 0 };

    words_add(&arguments, "--driver");
    words_add(&arguments, driver);
    words_add(&arguments, "--show");

    bool is = strcmp(driver, "demo") != 0 &&
              sigrok_cli_ask(&arguments, NULL, waiter, &reply, &(struct error){ 0 }) &&
              strstr(buffer_text(&reply.output), "    Logic analyzer\n");

    sigrok_reply_free(&reply);
    words_free(&arguments);
    free(driver);
    return is;
}

static void take_scan(struct sigrok_reply *reply, struct sigrok_waiter waiter,
                      struct sigrok_scan *out)
{
    const struct remedy *remedy = find_remedy(buffer_text(&reply->messages));
    struct sigrok_model model;

    if (reply->status != 0 || (remedy && remedy->hides))
        sigrok_cli_explain(buffer_text(&reply->messages), reply->status, &out->trouble);
    for (char *text = buffer_text(&reply->output); text;) {
        if (!sigrok_model_parse(strsep(&text, "\n"), &model))
            continue;
        if (is_analyzer(&model, waiter))
            ARRAY_PUSH(out->analyzers, model);
        else
            sigrok_model_free(&model);
    }
}

bool sigrok_cli_scan(struct sigrok_waiter waiter, struct sigrok_scan *out, struct error *err)
{
    struct sigrok_reply reply = { 0 };
    word_list arguments = { 0 };

    *out = (struct sigrok_scan){ 0 };
    words_add(&arguments, "--scan");

    bool ok = sigrok_cli_ask(&arguments, NULL, waiter, &reply, err);

    if (ok)
        take_scan(&reply, waiter, out);
    sigrok_reply_free(&reply);
    words_free(&arguments);
    return ok;
}

void sigrok_scan_free(struct sigrok_scan *scan)
{
    for (size_t i = 0; i < scan->analyzers.count; i++)
        sigrok_model_free(&scan->analyzers.items[i]);
    free(scan->analyzers.items);
}
