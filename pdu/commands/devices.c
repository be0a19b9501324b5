/* pdu devices: this machine's USB analyzers, GPIO chips and serial ports, written as sources. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libserialport.h>
#include <linux/gpio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/device.h"
#include "base/text.h"
#include "isa/sigrok_cli.h"
#include "pdu/commands/command.h"
#include "pdu/os/interrupt.h"
#include "pdu/output/messages.h"

/* Names and labels come from devices, so they are shown as text and nothing else. */
static void add_row(struct buffer *out, const char *first, const char *second)
{
    char *row = memory_format("%-24s %s", first, second);

    text_add_safe(out, text_trim(row), false);
    buffer_add_text(out, "\n");
    free(row);
}

/* The other devices are worth listing even where these cannot be. */
static void list_analyzers(struct buffer *out)
{
    struct sigrok_scan scan;
    struct error err;

    if (!sigrok_cli_scan((struct sigrok_waiter){ .go_on = interrupt_is_absent }, &scan, &err))
        notes_say(&messages_notes, "%s", err.text);
    else if (*scan.trouble.text)
        notes_say(&messages_notes, "%s", scan.trouble.text);
    for (size_t i = 0; i < scan.analyzers.count; i++) {
        const struct sigrok_model *model = &scan.analyzers.items[i];
        char *source = memory_format("sigrok:%s", model->address);
        char *about = memory_format("%s, channels %s to %s", model->name, model->channels.items[0],
                                    model->channels.items[model->channels.count - 1]);

        add_row(out, source, about);
        free(about);
        free(source);
    }
    sigrok_scan_free(&scan);
}

static int open_chip(const char *path, struct gpiochip_info *info, struct error *err)
{
    int fd = open(path, O_RDWR | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

    if (fd < 0) {
        device_explain(path, errno, err);
    } else if (ioctl(fd, GPIO_GET_CHIPINFO_IOCTL, info) != 0) {
        error_set(err, "%s is not a GPIO chip; name one that \"pdu devices\" lists", path);
        close(fd);
        fd = -1;
    }
    return fd;
}

static void list_chips(struct buffer *out)
{
    glob_t paths = { 0 };

    glob("/dev/gpiochip*", 0, NULL, &paths);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        struct gpiochip_info info;
        struct error err;
        int fd = open_chip(paths.gl_pathv[i], &info, &err);
        char *about =
            fd < 0 ? memory_text(err.text) : memory_format("%s, %u lines", info.label, info.lines);

        add_row(out, label_printf("gpio:%s", basename(paths.gl_pathv[i])).text, about);
        free(about);
        if (fd >= 0)
            close(fd);
    }
    globfree(&paths);
}

static void list_ports(struct buffer *out)
{
    struct sp_port **ports = NULL;

    if (sp_list_ports(&ports) != SP_OK)
        return;
    for (struct sp_port **port = ports; *port; port++) {
        const char *about = sp_get_port_description(*port);

        add_row(out, label_printf("serial:%s", sp_get_port_name(*port)).text, about ? about : "");
    }
    sp_free_port_list(ports);
}

static void add_line(struct buffer *out, const char *chip, const struct gpio_v2_line_info *line)
{
    bool busy = line->flags & GPIO_V2_LINE_FLAG_USED;
    char *about = memory_format("%-20s %-6s %s%s", *line->name ? line->name : "-",
                                line->flags & GPIO_V2_LINE_FLAG_OUTPUT ? "output" : "input",
                                busy ? "busy: " : "",
                                busy && !*line->consumer ? "the kernel" : line->consumer);

    add_row(out, label_printf("gpio:%s:%u", chip, line->offset).text, about);
    free(about);
}

static bool list_lines(const char *name, struct buffer *out, struct error *err)
{
    const char *chip = text_starts_with(name, "gpio:") ? name + strlen("gpio:") : name;
    char *path = memory_format("%s%s", strchr(chip, '/') ? "" : "/dev/", chip);
    struct gpiochip_info info;
    int fd = open_chip(path, &info, err);

    free(path);
    if (fd < 0)
        return false;
    for (uint32_t offset = 0; offset < info.lines; offset++) {
        struct gpio_v2_line_info line = { .offset = offset };

        if (ioctl(fd, GPIO_V2_GET_LINEINFO_IOCTL, &line) == 0)
            add_line(out, info.name, &line);
    }
    close(fd);
    return true;
}

static enum verdict run(const struct invocation *call, struct error *err)
{
    struct buffer text = { 0 };

    if (call->arguments.count > 1)
        return list_lines(call->arguments.items[1], &text, err) ? command_print(&text, err)
                                                                : VERDICT_FAULT;
    list_analyzers(&text);
    list_chips(&text);
    list_ports(&text);
    if (text.size == 0)
        buffer_add_text(&text, "Found no USB analyzers, no GPIO chips and no serial ports.\n");
    return command_print(&text, err);
}

const struct command devices_command = {
    .name = "devices",
    .synopsis = "[CHIP]",
    .summary = "the analyzers, GPIO chips and serial ports here, or a chip's lines",
    .example = "pdu devices gpiochip0",
    .most = 1,
    .run = run,
};
