#include <string.h>
#include <strings.h>

#include "pdu/output/waveform/format.h"

static const struct waveform_format *const formats[] = { &vcd_output, &fst_output, &sigrok_output };

static const struct waveform_format *find_format(const char *path)
{
    const char *suffix = strrchr(path, '.');

    for (size_t i = 0; suffix && i < COUNT_OF(formats); i++)
        if (strcasecmp(suffix, formats[i]->suffix) == 0)
            return formats[i];
    return NULL;
}

struct writer *writer_new(const char *path, bool force, const struct notes *notes,
                          struct error *err)
{
    struct writer writer = { .format = find_format(path), .notes = notes };

    if (!writer.format) {
        error_set(err,
                  "\"%.200s\" does not tell the format; end the file's name in .vcd, .fst or .sr",
                  path);
        return NULL;
    }
    return output_file_open(&writer.file, path, force, err) ? memory_copy(&writer, sizeof writer)
                                                            : NULL;
}

void writer_free(struct writer *writer)
{
    if (!writer)
        return;
    if (writer->own)
        writer->format->free(writer->own);
    output_file_free(&writer->file);
    free(writer);
}

bool writer_keeps_time(const struct writer *writer)
{
    return writer->format->dump != NULL;
}

bool writer_begin(struct writer *writer, const struct waveform *waveform, struct error *err)
{
    writer->waveform = *waveform;
    writer->first = waveform->start;
    if (waveform->cycles && writer_keeps_time(writer)) {
        writer->cycles = waveform->cycles;
        writer->waveform.timebase = *cycle_times_source(waveform->cycles);
        writer->waveform.start = cycle_times_start(waveform->cycles, waveform->start);
        if (waveform->trigger != TICK_NEVER)
            writer->waveform.trigger = cycle_times_start(waveform->cycles, waveform->trigger + 1);
    }
    return inputs_check_output(writer->file.path, INPUT_NONE, err) &&
           writer->format->begin(writer, err);
}

static uint64_t since_start(const struct writer *writer, uint64_t tick)
{
    if (writer->cycles)
        tick = tick > writer->first ? cycle_times_start(writer->cycles, tick) : 0;
    return tick - MIN(tick, writer->waveform.start);
}

bool writer_take(struct writer *writer, const struct record *record, struct error *err)
{
    bool gap = record->type == RECORD_GAP;

    if (gap && record->end <= writer->first)
        return true;
    return writer->format->change(writer, since_start(writer, record->start), gap ? NULL : record,
                                  err);
}

uint64_t writer_size(const struct writer *writer)
{
    return (uint64_t)MAX(ftello(writer->file.stream), 0);
}

bool writer_finish(struct writer *writer, uint64_t end, struct error *err)
{
    return writer->format->finish(writer, since_start(writer, end), err) &&
           output_file_commit(&writer->file, err);
}

struct word_name word_name_of(const struct column *column)
{
    struct word_name plain = { strlen(column->name), (long)column->width - 1, 0 };
    const char *bracket = strrchr(column->name, '[');
    char *rest = NULL;

    if (!column->word || !bracket || bracket == column->name)
        return plain;

    struct word_name ranged = { (size_t)(bracket - column->name), strtol(bracket + 1, &rest, 10),
                                0 };

    if (*rest != ':')
        return plain;
    ranged.right = strtol(rest + 1, &rest, 10);

    i128 span = (i128)MAX(ranged.left, ranged.right) - MIN(ranged.left, ranged.right);

    return strcmp(rest, "]") == 0 && span == plain.left ? ranged : plain;
}
