#include "signals-lib/loose_names.h"

#include "base/buffer.h"

enum { NAMES_SHOWN = 3 };

static void tell_one(const struct notes *notes, const char *typed, const char *full)
{
    notes_say(notes, "\"%.200s\" is taken to mean \"%.400s\"", typed, full);
}

void loose_names_add(struct loose_names *names, const struct notes *notes, const char *typed,
                     const char *full)
{
    if (!names) {
        tell_one(notes, typed, full);
    } else if (notes && tree_add_text(&names->known, full)) {
        words_add(&names->untold, typed);
        words_add(&names->untold, full);
        names->notes = notes;
    }
}

void loose_names_tell(struct loose_names *names)
{
    size_t count = names ? names->untold.count / 2 : 0;
    struct buffer list = { 0 };

    if (count == 0)
        return;
    for (size_t i = 0; i < MIN(count, NAMES_SHOWN); i++)
        buffer_printf(&list, "%s\"%.200s\"",
                      i == 0          ? ""
                      : i + 1 < count ? ", "
                                      : " and ",
                      names->untold.items[2 * i + 1]);
    if (count > NAMES_SHOWN)
        buffer_printf(&list, " and %zu more", count - NAMES_SHOWN);
    if (count == 1)
        tell_one(names->notes, names->untold.items[0], names->untold.items[1]);
    else
        notes_say(names->notes, "names are taken to mean %s", buffer_text(&list));
    buffer_free(&list);
    words_free(&names->untold);
}

void loose_names_free(struct loose_names *names)
{
    loose_names_tell(names);
    tree_free(&names->known, free);
}
