#include "isa/link/socket.h"

#include <errno.h>
#include <grp.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static bool make_address(const char *path, struct sockaddr_un *out, struct error *err)
{
    size_t length = strlen(path);

    *out = (struct sockaddr_un){ .sun_family = AF_UNIX };
    if (length == 0 || length >= sizeof out->sun_path)
        return FAIL(err, "\"%.200s\": a socket's path has from 1 to %zu bytes; give such a one",
                    path, sizeof out->sun_path - 1);
    memcpy(out->sun_path, path, length);
    return true;
}

/* Keeps errno, and gives -1 to return. */
static int close_failed(int fd)
{
    int number = errno;

    if (fd >= 0)
        close(fd);
    errno = number;
    return -1;
}

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static int connect_to(const struct sockaddr_un *address)
{
    int fd = new_socket();

    if (fd < 0 || connect(fd, (const struct sockaddr *)address, sizeof *address) != 0)
        return close_failed(fd);
    return fd;
}

int socket_connect(const char *path, struct error *err)
{
    struct sockaddr_un address;

    if (!make_address(path, &address, err))
        return -1;

    int fd = connect_to(&address);

    if (fd < 0 && errno == EACCES)
        error_set(err, "%s: permission denied; start the DCU with --group, and join that group",
                  path);
    else if (fd < 0)
        error_set(err, "no DCU listens on %s (%s); start one with: dcu --listen %s SOURCE", path,
                  strerror(errno), path);
    return fd;
}

static bool remove_stale(const struct sockaddr_un *address, struct error *err)
{
    const char *path = address->sun_path;
    struct stat status;

    if (lstat(path, &status) != 0)
        return true;
    if (!S_ISSOCK(status.st_mode))
        return FAIL(err, "%s exists, and is neither a socket nor a serial port; give another path",
                    path);

    int fd = connect_to(address);

    if (fd < 0 && errno == ECONNREFUSED && unlink(path) == 0)
        return true;
    close_failed(fd);
    return FAIL(err, "%s is in use; stop the DCU that listens there, or give another path", path);
}

/* The mask keeps others out from the first moment. */
static int bind_privately(const struct sockaddr_un *address)
{
    int fd = new_socket();
    mode_t mask = umask(S_IXUSR | S_IRWXG | S_IRWXO);
    bool bound = fd >= 0 && bind(fd, (const struct sockaddr *)address, sizeof *address) == 0;

    umask(mask);
    return bound && listen(fd, SOMAXCONN) == 0 ? fd : close_failed(fd);
}

static bool give_to_group(const char *path, const char *name, struct error *err)
{
    const struct group *group = getgrnam(name);

    if (!group)
        return FAIL(err, "--group: there is no group \"%.60s\"; make it with groupadd", name);
    if (lchown(path, (uid_t)-1, group->gr_gid) != 0 ||
        chmod(path, S_IRUSR | S_IWUSR | S_IRGRP | S_IWGRP) != 0)
        return FAIL(err, "--group: cannot give %s to %s: %s; run the DCU as a member of it", path,
                    name, strerror(errno));
    return true;
}

int socket_listen(const char *path, const char *group, struct error *err)
{
    struct sockaddr_un address;

    if (!make_address(path, &address, err) || !remove_stale(&address, err))
        return -1;

    int fd = bind_privately(&address);

    if (fd < 0) {
        error_set(err, "cannot listen on %s: %s; give a path in a folder that you can write to",
                  path, strerror(errno));
    } else if (group && !give_to_group(path, group, err)) {
        unlink(path);
        fd = close_failed(fd);
    }
    return fd;
}
