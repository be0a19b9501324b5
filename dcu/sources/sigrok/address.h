/* What follows "sigrok:": [DRIVER][,samplerate=RATE][,channels=D0=irq+D1][,KEY=VALUE...]. */
#pragma once

#include "base/words.h"

#define SIGROK_RATE_MAX UINT64_C(1000000000000)

struct sigrok_address {
    char *driver;              /* NULL stands for the one analyzer that is attached */
    char *conn;                /* or NULL */
    uint64_t rate, samples;    /* 0 where not given */
    word_list channels, names; /* as the device and as the user call them; none means all */
    word_list scan_options;    /* KEY=VALUE, each of which helps to find the device */
    word_list options;         /* KEY=VALUE, which set it up */
};

/* Free it in any case. */
bool sigrok_address_parse(const char *text, struct sigrok_address *out, struct error *err);
void sigrok_address_free(struct sigrok_address *address);
