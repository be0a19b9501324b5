#include "dcu/sources/sigrok/usb_socket.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

static unsigned long read_number(const char *socket, const char *name)
{
    char *path = memory_format("%s/%s", socket, name);
    FILE *file = fopen(path, "re");
    char text[16];
    unsigned long number = file && fgets(text, sizeof text, file) ? strtoul(text, NULL, 10) : 0;

    if (file)
        fclose(file);
    free(path);
    return number;
}

char *usb_socket_conn(const char *socket)
{
    unsigned long address = read_number(socket, "devnum");

    return address ? memory_format("%lu.%lu", read_number(socket, "busnum"), address) : NULL;
}

char *usb_socket_find(const char *sockets, const char *conn)
{
    char *pattern = memory_format("%s/*", sockets);
    char *found = NULL;
    glob_t paths = { 0 };

    glob(pattern, 0, NULL, &paths);
    for (size_t i = 0; !found && i < paths.gl_pathc; i++) {
        char *there = usb_socket_conn(paths.gl_pathv[i]);

        if (there && strcmp(there, conn) == 0)
            found = memory_text(paths.gl_pathv[i]);
        free(there);
    }
    globfree(&paths);
    free(pattern);
    return found;
}
