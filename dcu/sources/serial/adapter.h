/* Which device is behind a port's name, as sysfs tells it. The port is not opened. */
#pragma once

#include "base/base.h"

struct adapter {
    /*
     * In words for the user: its USB model and serial number or, as cheap adapters have none, its
     * socket. Empty if the port is not there.
     */
    char identity[256];
    bool lacks_cts; /* though its driver says that the line is high */
};

struct adapter adapter_find(const char *path);
