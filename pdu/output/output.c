#include "pdu/output/output.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/date.h"
#include "base/text.h"
#include "pdu/output/messages.h"

enum { WAITING_MAX = 1 << 16 };

struct output *output_new(const char *format, int fd, const struct notes *notes)
{
    static const struct output_class *const classes[] = { &text_output, &csv_output, &json_output };
    struct output *output = NEW(struct output);

    *output = (struct output){ .class = &text_output, .fd = fd, .notes = notes };
    for (size_t i = 0; format && i < COUNT_OF(classes); i++)
        if (strcmp(classes[i]->format, format) == 0)
            output->class = classes[i];
    return output;
}

void output_free(struct output *output)
{
    if (!output)
        return;
    if (output->class->free)
        output->class->free(output);
    buffer_free(&output->text);
    free(output);
}

void output_begin(struct output *output, const char *source, const struct source_info *info,
                  struct plan *const *plans, size_t count)
{
    output->source = source;
    output->info = info;
    if (output->dated && !output_utc_ns(output, &info->timebase, 0))
        notes_say(output->notes, "--utc: %s, so there is no calendar time",
                  info->timebase.cycles ? "time counts in cycles here"
                                        : "this source does not say when it began");
    output->class->begin(output, plans, count);
}

bool output_lists(const struct output *output, const struct probes *probes, size_t entry)
{
    if (probes_is_gone(probes, entry))
        return false;
    if (!output->sought)
        return true;

    struct buffer name = { 0 };
    char *pattern = memory_format("*%s*", output->sought);
    bool found = text_matches(pattern, probes_entry_name(probes, entry, &name));

    free(pattern);
    buffer_free(&name);
    return found;
}

void output_list(struct output *output, const char *source, const struct source_info *info,
                 const struct probes *probes)
{
    size_t entry = 0;

    output->source = source;
    output->info = info;
    output->class->list(output, probes);
    while (entry < probes_entry_count(probes) && !output_lists(output, probes, entry))
        entry++;
    if (output->sought && entry == probes_entry_count(probes))
        notes_say(output->notes, "no probe has \"%.60s\" in its name", output->sought);
}

void output_take(struct output *output, const struct plan *plan, const struct record *record)
{
    output->class->take(output, plan, record);
    output_relieve(output);
}

void output_remark(struct output *output, const struct remark *remark)
{
    output->class->remark(output, remark);
    output_relieve(output);
}

void output_entry(struct output *output, const struct entry *entry)
{
    if (entry_is_remark(entry))
        output_remark(output, &(struct remark){ entry->record.start, entry->title, entry->text });
    else
        output_take(output, entry->plan, &entry->record);
}

void output_pass(struct output *output, uint64_t tick)
{
    if (output->class->pass)
        output->class->pass(output, tick);
}

void output_end(struct output *output)
{
    if (output->class->end)
        output->class->end(output);
}

static void write_waiting(struct output *output)
{
    if (output->fd < 0 || output->text.size == 0)
        return;
    if (isatty(output->fd))
        messages_clear_progress();
    for (size_t done = 0; done < output->text.size && !output->failure;) {
        ssize_t count = write(output->fd, output->text.bytes + done, output->text.size - done);

        if (count >= 0)
            done += (size_t)count;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){ .fd = output->fd, .events = POLLOUT }, 1, -1);
        else if (errno != EINTR)
            output->failure = errno;
    }
    output->text.size = 0;
}

bool output_flush(struct output *output, struct error *err)
{
    if (output->class->flush)
        return output->class->flush(output, err);
    write_waiting(output);
    return !output->failure ||
           FAIL(err, "cannot write the results: %s; make room, or send them elsewhere",
                strerror(output->failure));
}

struct row output_row(struct output *output)
{
    return (struct row){ output->class == &json_output ? ROW_JSON : ROW_CSV, .out = &output->text };
}

struct row output_header(struct output *output)
{
    return (struct row){ ROW_HEADER, .out = &output->text };
}

uint64_t output_utc_ns(const struct output *output, const struct timebase *base, uint64_t tick)
{
    return output->dated ? date_of_tick(output->info->utc_ns, base, tick) : 0;
}

struct label output_moment(const struct output *output, uint64_t tick)
{
    const struct timebase *base = &output->info->timebase;
    uint64_t utc_ns = output_utc_ns(output, base, tick);

    return utc_ns ? date_utc(utc_ns, 6) : timebase_moment(base, tick);
}

void output_relieve(struct output *output)
{
    if (output->text.size >= WAITING_MAX)
        write_waiting(output);
}

void output_note_remark(struct output *output, const struct remark *remark)
{
    notes_say(output->notes, "%s at %s: %s", remark->title ? "frame kept" : "alert",
              output_moment(output, remark->tick).text,
              remark->title ? remark->title : remark->text);
}
