#include "dcu/sources/serial/adapter.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

/* Empty if there is no such attribute. */
static struct label read_attribute(const char *folder, const char *name)
{
    struct label value = { "" };
    char *path = memory_format("%s/%s", folder, name);
    FILE *file = fopen(path, "re");

    if (file && fgets(value.text, sizeof value.text, file))
        value.text[strcspn(value.text, "\n")] = '\0';
    if (file)
        fclose(file);
    free(path);
    return value;
}

/* A port lies under one of the interfaces of a USB device, whose folder is named for its socket. */
static void describe(char *folder, struct adapter *out)
{
    struct label interface = { "" };

    for (; !*interface.text && strcmp(folder, "/") != 0; folder = dirname(folder))
        interface = read_attribute(folder, "bInterfaceNumber");
    if (!*interface.text)
        return;

    struct label serial = read_attribute(folder, "serial");

    snprintf(out->identity, sizeof out->identity, "interface %.8s of USB device %.8s:%.8s %s %.48s",
             interface.text, read_attribute(folder, "idVendor").text,
             read_attribute(folder, "idProduct").text, *serial.text ? "numbered" : "in socket",
             *serial.text ? serial.text : strrchr(folder, '/') + 1);
}

static char *resolve(dev_t port, const char *link)
{
    return realpath(label_printf("/sys/dev/char/%u:%u/%s", major(port), minor(port), link).text,
                    NULL);
}

struct adapter adapter_find(const char *path)
{
    struct adapter adapter = { .identity = "a port that is not on USB" };
    struct stat status;

    if (stat(path, &status) != 0)
        return (struct adapter){ .identity = "" };

    char *device = resolve(status.st_rdev, "device");
    char *driver = resolve(status.st_rdev, "device/driver");

    if (device)
        describe(device, &adapter);
    adapter.lacks_cts = driver && text_ends_with(driver, "/cdc_acm");
    free(device);
    free(driver);
    return adapter;
}
