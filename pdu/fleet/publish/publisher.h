/* An output that makes messages of a measurement, and hands them to a sender. */
#pragma once

#include "pdu/fleet/publish/sender.h"
#include "pdu/output/output.h"

/* All of it is borrowed. */
struct publisher_settings {
    const char *node;
    const word_list *groups;
    bool changes; /* leave out the signals whose results are as before */
    const char
        *only; /* NULL, or a condition that the intervals of one signal's display must meet */
    struct broker *broker;
    struct sender *sender;
};

struct output *publisher_new(const struct publisher_settings *settings, const struct notes *notes);
/* Tells viewers which actuators and outputs the node has now. It takes the list over. */
void publisher_offer(struct output *output, word_list names);
