/* The Unix socket of a shared DCU, from either side. Its permissions are the only access control.
 */
#pragma once

#include "base/error.h"

/*
 * Makes the socket, non-blocking, for its owner alone or for `group` too unless that is NULL. It
 * takes the place of one that a dead DCU left, but of nothing else. -1 on failure.
 */
int socket_listen(const char *path, const char *group, struct error *err);
/* -1 on failure. */
int socket_connect(const char *path, struct error *err);
