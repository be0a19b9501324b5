#include "dcu/sources/gpio/request.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/device.h"
#include "base/text.h"

struct chip {
    int fd;
    struct gpiochip_info info;
};

static bool is_number(const char *text)
{
    return text[strspn(text, "0123456789")] == '\0';
}

static bool open_path(struct chip *chip, const char *path, struct error *err)
{
    chip->fd = open(path, O_RDWR | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (chip->fd < 0) {
        device_explain(path, errno, err);
        return false;
    }
    if (ioctl(chip->fd, GPIO_GET_CHIPINFO_IOCTL, &chip->info) == 0)
        return true;
    close(chip->fd);
    return FAIL(err, "%s is not a GPIO chip; name one that \"pdu devices\" lists", path);
}

/* How many chips have the label, and the path of one. `*err` is set if some chip will not open. */
static size_t find_label(const char *label, struct label *path, struct error *err)
{
    glob_t paths = { 0 };
    size_t count = 0;
    struct chip chip;

    glob("/dev/gpiochip*", 0, NULL, &paths);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        if (!open_path(&chip, paths.gl_pathv[i], err))
            continue;
        close(chip.fd);
        if (strcmp(chip.info.label, label) == 0 && count++ == 0)
            *path = label_printf("%s", paths.gl_pathv[i]);
    }
    globfree(&paths);
    return count;
}

static bool open_label(struct chip *chip, const char *label, struct error *err)
{
    struct label path;

    error_set(err, "no GPIO chip is called \"%.60s\"; name one that \"pdu devices\" lists", label);

    size_t count = find_label(label, &path, err);

    if (count > 1)
        return FAIL(err, "%zu GPIO chips are called \"%.60s\"; give one's number", count, label);
    return count == 1 && open_path(chip, path.text, err);
}

static bool open_chip(struct chip *chip, const char *name, struct error *err)
{
    if (strchr(name, '/'))
        return open_path(chip, name, err);
    if (!is_number(name) && !text_starts_with(name, "gpiochip"))
        return open_label(chip, name, err);
    return open_path(chip, label_printf("/dev/%s%s", is_number(name) ? "gpiochip" : "", name).text,
                     err);
}

/* Its name is empty where the kernel has none. */
static struct gpio_v2_line_info describe_line(const struct chip *chip, uint32_t offset)
{
    struct gpio_v2_line_info info = { .offset = offset };

    ioctl(chip->fd, GPIO_V2_GET_LINEINFO_IOCTL, &info);
    return info;
}

static bool find_line(const struct chip *chip, const char *name, struct gpio_v2_line_info *out,
                      struct error *err)
{
    uint64_t number = 0;

    if (is_number(name) && units_parse_whole(name, 0, chip->info.lines - 1, &number, err)) {
        *out = describe_line(chip, (uint32_t)number);
        return true;
    }
    for (uint32_t offset = 0; offset < chip->info.lines; offset++) {
        *out = describe_line(chip, offset);
        if (strcmp(out->name, name) == 0)
            return true;
    }
    return FAIL(err,
                "%s has no line \"%.60s\"; give a number from 0 to %u, or a name that "
                "\"pdu devices %s\" lists",
                chip->info.name, name, chip->info.lines - 1, chip->info.name);
}

static bool add_line(const struct chip *chip, const char *name,
                     struct gpio_v2_line_request *request, struct error *err)
{
    struct gpio_v2_line_info info;

    if (!find_line(chip, name, &info, err))
        return false;
    if (info.flags & GPIO_V2_LINE_FLAG_USED)
        return FAIL(err,
                    "line %s of %s is busy: \"%s\" has it; end that, or if it is a DCU, share it "
                    "with dcu --listen",
                    name, chip->info.name, *info.consumer ? info.consumer : "the kernel");
    for (uint32_t i = 0; i < request->num_lines; i++)
        if (request->offsets[i] == info.offset)
            return FAIL(err, "line %u of %s is named twice; name it once", info.offset,
                        chip->info.name);
    request->offsets[request->num_lines++] = info.offset;
    return true;
}

/* Lines that agree share one of the few attributes that a request has. */
static bool add_attribute(struct gpio_v2_line_config *config, struct gpio_v2_line_attribute wanted,
                          uint32_t line, struct error *err)
{
    uint32_t place = 0;

    while (place < config->num_attrs && (config->attrs[place].attr.id != wanted.id ||
                                         config->attrs[place].attr.values != wanted.values))
        place++;
    if (place == GPIO_V2_LINE_NUM_ATTRS_MAX)
        return FAIL(err, "the kernel takes up to %d different settings for a chip; use fewer",
                    GPIO_V2_LINE_NUM_ATTRS_MAX);
    config->num_attrs = MAX(config->num_attrs, place + 1);
    config->attrs[place].attr = wanted;
    config->attrs[place].mask |= UINT64_C(1) << line;
    return true;
}

static bool configure_line(struct gpio_v2_line_config *config, const struct gpio_line *line,
                           uint32_t index, struct error *err)
{
    struct gpio_v2_line_attribute flags = { GPIO_V2_LINE_ATTR_ID_FLAGS, .flags = line->flags };
    struct gpio_v2_line_attribute high = { GPIO_V2_LINE_ATTR_ID_OUTPUT_VALUES,
                                           .values = UINT64_MAX };
    struct gpio_v2_line_attribute debounce = { GPIO_V2_LINE_ATTR_ID_DEBOUNCE, .values = 0 };

    debounce.debounce_period_us = line->debounce_us;
    return (line->flags == config->flags || add_attribute(config, flags, index, err)) &&
           (!line->level || add_attribute(config, high, index, err)) &&
           (!line->debounce_us || add_attribute(config, debounce, index, err));
}

static bool ask(const struct chip *chip, const struct gpio_bank *bank,
                struct gpio_v2_line_request *request, struct error *err)
{
    for (uint32_t i = 0; i < bank->count; i++)
        if (!add_line(chip, bank->lines[i].name, request, err) ||
            !configure_line(&request->config, &bank->lines[i], i, err))
            return false;
    return ioctl(chip->fd, GPIO_V2_GET_LINE_IOCTL, request) == 0 ||
           FAIL(err,
                "%s refuses these lines: %s; an input needs an interrupt, and Linux 5.10 or later",
                chip->info.name, strerror(errno));
}

int gpio_request(const struct gpio_bank *bank, struct gpio_grant *grant, struct error *err)
{
    struct gpio_v2_line_request request = { .consumer = "probetop",
                                            .config.flags = bank->lines[0].flags,
                                            .event_buffer_size = GPIO_QUEUE };
    struct chip chip;

    if (*grant->label ? !open_label(&chip, grant->label, err) : !open_chip(&chip, bank->chip, err))
        return -1;

    bool granted = ask(&chip, bank, &request, err);

    close(chip.fd);
    if (!granted)
        return -1;
    memcpy(grant->offsets, request.offsets, sizeof request.offsets);
    if (find_label(chip.info.label, &(struct label){ "" }, err) == 1)
        memcpy(grant->label, chip.info.label, sizeof grant->label);
    fcntl(request.fd, F_SETFL, O_NONBLOCK);
    return request.fd;
}
