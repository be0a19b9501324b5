#include "pdu/fleet/bulletin.h"

#include "base/text.h"
#include "signals-lib/results/body.h"

void masthead_free(struct masthead *masthead)
{
    free(masthead->node);
    free(masthead->source);
    words_free(&masthead->groups);
    words_free(&masthead->offers);
}

static void add_comma(struct buffer *out)
{
    if (out->bytes[out->size - 1] != '[')
        buffer_add_text(out, ",");
}

static void add_text(struct buffer *out, const char *name, const char *text)
{
    buffer_printf(out, ",\"%s\":", name);
    text_add_quoted(out, text);
}

static void add_ratio(struct buffer *out, const char *name, struct ratio ratio)
{
    buffer_printf(out, ",\"%s\":\"%" PRIu64 "/%" PRIu64 "\"", name, ratio.num, ratio.den);
}

static void add_words(struct buffer *out, const char *name, const word_list *words)
{
    buffer_printf(out, ",\"%s\":[", name);
    for (size_t i = 0; i < words->count; i++) {
        add_comma(out);
        text_add_quoted(out, words->items[i]);
    }
    buffer_add_text(out, "]");
}

void bulletin_begin(struct buffer *out, const struct masthead *masthead)
{
    buffer_printf(out, "{\"probetop\":%d", BULLETIN_VERSION);
    add_text(out, "node", masthead->node);
    add_words(out, "groups", &masthead->groups);
    add_words(out, "offers", &masthead->offers);
    add_text(out, "source", masthead->source);
    add_ratio(out, "tick", masthead->tick);
    buffer_printf(out, ",\"run\":%" PRIu64 ",\"origin\":%" PRIu64 ",\"items\":[", masthead->run,
                  masthead->origin_ns);
}

static void add_columns(struct buffer *out, const struct plan *plan)
{
    bool all_wires = true;

    buffer_add_text(out, ",\"signals\":[");
    for (size_t i = 0; i < plan->columns.count; i++) {
        add_comma(out);
        text_add_quoted(out, plan->columns.items[i].name);
        all_wires &= !plan->columns.items[i].word && !plan->columns.items[i].sensor;
    }
    if (!all_wires)
        buffer_add_text(out, "],\"kinds\":[");
    for (size_t i = 0; !all_wires && i < plan->columns.count; i++) {
        const struct column *column = &plan->columns.items[i];

        add_comma(out);
        if (column->word)
            body_add_decimal(out, column->width);
        else
            buffer_add_text(out, column->sensor ? "\"sensor\"" : "\"wire\"");
    }
    buffer_add_text(out, "]");
}

static void add_times(struct buffer *out, const struct record *record)
{
    buffer_printf(out, ",\"start\":%" PRIu64 ",\"end\":%" PRIu64, record->start, record->end);
}

void bulletin_add_display(struct buffer *out, const struct plan *plan, const struct record *record,
                          bool partial)
{
    char *words = display_text(&plan->display);
    struct buffer results = { 0 };

    add_comma(out);
    buffer_printf(out, "{\"display\":%u", plan->unit + 1U);
    if (partial) {
        buffer_add_text(out, ",\"partial\":true");
    } else {
        add_text(out, "words", words);
        add_ratio(out, "interval", plan->interval);
    }
    add_columns(out, plan);
    if (record) {
        add_times(out, record);
        buffer_printf(out, ",\"covered\":%" PRIu64, record->covered);
        body_encode(&results, plan, record);
        add_text(out, "results", buffer_text(&results));
    }
    buffer_add_text(out, "}");
    buffer_free(&results);
    free(words);
}

void bulletin_add_gap(struct buffer *out, const struct record *gap)
{
    add_comma(out);
    buffer_add_text(out, "{\"gap\":");
    text_add_quoted(out, gap->text ? gap->text : "");
    add_times(out, gap);
    buffer_add_text(out, "}");
}

void bulletin_end(struct buffer *out, bool leaving)
{
    buffer_add_text(out, leaving ? "],\"leaving\":true}" : "]}");
}

void bulletin_stamp(struct buffer *out, const char *text, const struct stamp *stamp)
{
    out->size = 0;
    buffer_add_text(out, text);
    out->size -= out->size > 0; /* its closing brace */
    add_text(out, "spool", stamp->spool);
    buffer_printf(out, ",\"number\":%" PRIu64 ",\"skew\":%" PRId64 ",\"claim\":%" PRIu64 "}",
                  stamp->number, stamp->skew_ns, stamp->claim_ns);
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
