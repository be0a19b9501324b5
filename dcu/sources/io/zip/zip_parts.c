#include "dcu/sources/io/zip/zip_parts.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

struct part {
    uint64_t number, index, size;
};

struct parts {
    struct input input;
    zip_t *archive;
    ARRAY(struct part) list;
    size_t next;
    struct input *open; /* or NULL */
    uint64_t unread;    /* of that */
};

static ssize_t read_parts(struct input *input, uint8_t *bytes, size_t size, struct error *err)
{
    struct parts *self = (struct parts *)input;

    while (self->open || self->next < self->list.count) {
        if (!self->open) {
            const struct part *part = &self->list.items[self->next++];

            self->open = zip_member_open(self->archive, part->index, input, err);
            self->unread = part->size;
        }

        ssize_t count = self->open ? input_read(self->open, bytes, size, err) : -1;

        self->unread -= MIN(self->unread, (uint64_t)MAX(count, 0));
        if (count != 0)
            return count;
        input_close(self->open);
        self->open = NULL;
    }
    return 0;
}

static uint64_t seek_parts(struct input *input, uint64_t size)
{
    struct parts *self = (struct parts *)input;
    uint64_t left = size;

    if (self->open && self->unread <= left) {
        left -= self->unread;
        input_close(self->open);
        self->open = NULL;
    }
    while (!self->open && self->next < self->list.count &&
           self->list.items[self->next].size <= left)
        left -= self->list.items[self->next++].size;
    return size - left;
}

static bool take_run(struct input *input, struct byte_run *run)
{
    struct parts *self = (struct parts *)input;

    if (!self->open || !self->open->take_run || !self->open->take_run(self->open, run))
        return false;
    self->unread -= MIN(self->unread, run->size);
    return true;
}

static void close_parts(struct input *input)
{
    input_close(((struct parts *)input)->open);
    free(((struct parts *)input)->list.items);
}

static int compare_parts(const void *a, const void *b)
{
    return COMPARE(((const struct part *)a)->number, ((const struct part *)b)->number);
}

/* A part's name is `stem`, `mark` and its number, or only `stem`, for the first. */
static struct input *open_parts(zip_t *archive, const char *stem, const char *mark, uint64_t first,
                                const struct input *archive_input, struct error *err)
{
    struct parts *self = NEW(struct parts);
    zip_stat_t entry;

    *self = (struct parts){ .input = input_within(archive_input, read_parts, close_parts),
                            .archive = archive };
    self->input.seek = seek_parts;
    self->input.take_run = take_run;
    for (uint64_t i = 0; libzip.zip_stat_index(archive, i, 0, &entry) == 0; i++) {
        struct part part = { .number = first, .index = i, .size = entry.size };
        const char *rest = text_starts_with(entry.name, stem) ? entry.name + strlen(stem) : "?";

        if ((!*rest && *mark) ||
            (text_starts_with(rest, mark) &&
             units_parse_whole(rest + strlen(mark), 0, UINT32_MAX, &part.number, err))) {
            ARRAY_PUSH(self->list, part);
            self->input.size = add_saturating(self->input.size, entry.size);
        }
    }
    if (self->list.count > 0)
        qsort(self->list.items, self->list.count, sizeof(struct part), compare_parts);
    for (size_t i = 0; i < self->list.count; i++) {
        if (self->list.items[i].number != first + i) {
            error_set(err,
                      "%s is damaged: part %" PRIu64
                      " of its samples is missing or doubled; save it again",
                      archive_input->name, first + i);
            input_close(&self->input);
            return NULL;
        }
    }
    return &self->input;
}

struct input *zip_parts_open(zip_t *archive, const char *stem, const struct input *archive_input,
                             struct error *err)
{
    return open_parts(archive, stem, "-", 1, archive_input, err);
}

struct input *zip_parts_open_folder(zip_t *archive, const char *folder,
                                    const struct input *archive_input, struct error *err)
{
    return open_parts(archive, folder, "", 0, archive_input, err);
}
