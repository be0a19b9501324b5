#include "base/device.h"

#include <errno.h>
#include <grp.h>
#include <string.h>
#include <sys/stat.h>

static void explain_refusal(const char *path, struct error *err)
{
    struct stat status;
    struct group entry;
    struct group *group = NULL;
    char room[4096];

    if (stat(path, &status) == 0 && status.st_gid != 0 && (status.st_mode & S_IWGRP))
        getgrgid_r(status.st_gid, &entry, room, sizeof room, &group);
    if (group)
        error_set(err,
                  "%s: permission denied; join its group with \"sudo usermod -aG %s $USER\", and "
                  "log in again",
                  path, group->gr_name);
    else
        error_set(err, "%s: permission denied; give it to a group of yours with a udev rule", path);
}

void device_explain(const char *path, int number, struct error *err)
{
    if (number == ENOENT || number == ENODEV || number == ENXIO)
        error_set(err, "%s is not there; plug it in, or name one that \"pdu devices\" lists", path);
    else if (number == EACCES || number == EPERM)
        explain_refusal(path, err);
    else if (number == EBUSY || number == EWOULDBLOCK)
        error_set(err, "%s is busy; end the program that has it, which \"fuser -v %s\" names", path,
                  path);
    else
        error_set(err, "%s: cannot open it: %s; check the name against \"pdu devices\"", path,
                  strerror(number));
}
