#include "dcu/engine/intake.h"

#include <string.h>

#include "base/words.h"

/* After that many it asks for every probe, so that connecting one by one costs a bounded time. */
enum { REWINDS_MAX = 8 };

struct intake {
    struct stream *stream;
    struct ring_reader *reader;
    struct demand wanted;
    bool reading;
    bool grown; /* more is wanted since it was last compared */
    unsigned rewinds;
    size_t names_sent; /* bytes of the catalogue's */
    word_list notes;   /* of a stream that picks its lanes */
};

struct intake *intake_new(struct stream *stream, uint64_t *tick)
{
    struct intake *intake = NEW(struct intake);

    intake->stream = stream;
    intake->reader = ring_join(stream_ring(stream), tick);
    intake->wanted.picky = true;
    return intake;
}

void intake_free(struct intake *intake)
{
    ring_leave(intake->reader);
    stream_close(intake->stream);
    demand_free(&intake->wanted);
    words_free(&intake->notes);
    free(intake);
}

struct stream *intake_stream(const struct intake *intake)
{
    return intake->stream;
}

uint64_t intake_passed(const struct intake *intake)
{
    return ring_passed(intake->reader);
}

void intake_stand_aside(struct intake *intake, bool leads)
{
    ring_stand_aside(intake->reader, leads);
}

void intake_want(struct intake *intake, uint32_t probe, bool plain)
{
    struct demand *wanted = &intake->wanted;
    uint32_t lane = probe / 64;

    intake->grown |= !demand_has_lane(wanted, lane);
    demand_add_lane(wanted, lane);
    wanted->tallied |= plain;
    if (plain)
        return;
    wanted->drawn_first = wanted->drawn_end ? MIN(wanted->drawn_first, lane) : lane;
    wanted->drawn_end = MAX(wanted->drawn_end, lane + 1);
}

bool intake_lacks(struct intake *intake)
{
    intake->grown =
        intake->grown && intake->reading && !stream_demand(intake->stream, &intake->wanted);
    return intake->grown;
}

bool intake_rewind(struct intake *intake, struct error *err)
{
    struct stream *stream = stream_reopen(intake->stream, err);

    if (!stream)
        return false;
    ring_leave(intake->reader);
    stream_close(intake->stream);
    intake->stream = stream;
    intake->reader = ring_join(stream_ring(stream), &(uint64_t){ 0 });
    intake->reading = false;
    intake->names_sent = 0;
    intake->wanted.picky &= ++intake->rewinds < REWINDS_MAX;
    return true;
}

/* A stream that is shared with another channel may have been asked for less already. */
enum outcome intake_read(struct intake *intake, uint64_t from, const struct chunk **out,
                         struct error *err)
{
    while (!intake->reading) {
        intake->wanted.from = from;
        intake->reading = stream_demand(intake->stream, &intake->wanted);
        if (!intake->reading && !intake_rewind(intake, err))
            return OUTCOME_FAULT;
    }
    return ring_read(intake->reader, out, err);
}

void intake_list_names(struct intake *intake, struct buffer *out)
{
    catalogue_list_names(stream_catalogue(intake->stream), &intake->names_sent, out);
}

bool intake_is_news(struct intake *intake, const char *note)
{
    if (!stream_picks_lanes(intake->stream))
        return true;
    if (words_find(&intake->notes, note) < intake->notes.count)
        return false;
    words_add(&intake->notes, note);
    return true;
}
