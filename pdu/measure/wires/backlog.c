#include "pdu/measure/wires/backlog.h"

#include <sys/stat.h>

void backlog_keep_unless_file(struct feed_source *source)
{
    struct stat status;

    if (!source->backlog && (stat(source->name, &status) != 0 || !S_ISREG(status.st_mode)))
        source->backlog = BACKLOG_USUAL_BYTES;
}

bool backlog_suffices(const struct feed_source *source, bool has_memory)
{
    return !has_memory && !source->clock && !source->resample.num;
}

struct feed *backlog_open(const struct feed *first, struct feed_source source, uint64_t from,
                          struct feed_listener listener, struct error *err)
{
    source.backlog = 0; /* the first channel has set it */
    source.from = from;
    return feed_open(first->master, first->channel + 1, &source, first->scope.library, listener,
                     err);
}
