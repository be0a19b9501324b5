/* An output that makes messages of a measurement, and hands them to a sender. */
#pragma once

#include "pdu/fleet/publish/publication.h"
#include "pdu/fleet/publish/sender.h"

/* It borrows all of these. */
struct output *publisher_new(const struct publication_settings *settings, struct broker *broker,
                             struct sender *sender);
/* Tells viewers which actuators and outputs the node has now. It takes the list over. */
void publisher_offer(struct output *output, word_list names);
