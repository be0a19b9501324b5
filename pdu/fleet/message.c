#include "pdu/fleet/message.h"

void masthead_free(struct masthead *masthead)
{
    free(masthead->node);
    free(masthead->source);
    words_free(&masthead->groups);
    words_free(&masthead->offers);
}

void bulletin_free(struct bulletin *bulletin)
{
    masthead_free(&bulletin->masthead);
    free(bulletin->spool);
    for (size_t i = 0; i < bulletin->items.count; i++) {
        plan_free(bulletin->items.items[i].plan);
        free(bulletin->items.items[i].text);
    }
    free(bulletin->items.items);
    *bulletin = (struct bulletin){ 0 };
}
