#include "pdu/os/sqlite.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"

#ifndef SQLITE_FILE /* the Makefile gives it its version */
#define SQLITE_FILE "libsqlite3.so"
#endif

struct sqlite sqlite;

void sqlite_load(void)
{
    static const char *const names[] = { SQLITE_FUNCTIONS(LOADER_NAME) NULL };
    struct error err;

    if (loader_load(SQLITE_FILE, names, &sqlite, &err))
        return;
    fprintf(stderr, "pdu: %s\n", err.text);
    exit(2);
}

static bool read_plainly(const char *path, char *head, size_t size)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool ok = fd >= 0 && read(fd, head, size) == (ssize_t)size;

    if (fd >= 0)
        close(fd);
    return ok;
}

static bool read_through_sqlite(const char *path, char *head, size_t size)
{
    char *plain = memory_format("%s%s", *path == '/' ? "" : "./", path);
    sqlite3 *db = NULL;
    sqlite3_file *file = NULL;
    bool ok = sqlite.sqlite3_open_v2(plain, &db, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK &&
              sqlite.sqlite3_file_control(db, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file) ==
                  SQLITE_OK &&
              file->pMethods && file->pMethods->xRead(file, head, (int)size, 0) == SQLITE_OK;

    sqlite.sqlite3_close(db);
    free(plain);
    return ok;
}

/* Closing any descriptor of a file drops the process's locks on it. Until it is loaded, it has
 * none. */
bool sqlite_is_database(const char *path)
{
    static const char mark[] = "SQLite format 3";
    char head[sizeof mark];

    return (sqlite.sqlite3_close ? read_through_sqlite : read_plainly)(path, head, sizeof head) &&
           memcmp(head, mark, sizeof mark) == 0;
}
