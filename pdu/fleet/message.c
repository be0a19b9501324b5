#include "pdu/fleet/message.h"

void message_header_free(struct message_header *header)
{
    free(header->node);
    free(header->source);
    words_free(&header->groups);
    words_free(&header->offers);
}

void message_free(struct message *message)
{
    message_header_free(&message->header);
    free(message->spool);
    for (size_t i = 0; i < message->items.count; i++) {
        plan_free(message->items.items[i].plan);
        free(message->items.items[i].text);
    }
    free(message->items.items);
    *message = (struct message){ 0 };
}
