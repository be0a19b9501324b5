/* Serves one page, /metrics, from a thread of its own. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct http;

/* `address` is PORT, which is on 127.0.0.1, or HOST:PORT. A note says where the page is. */
struct http *http_serve(const char *address, void (*write_page)(void *context, struct buffer *out),
                        void *context, const struct notes *notes, struct error *err);
void http_stop(struct http *http);
