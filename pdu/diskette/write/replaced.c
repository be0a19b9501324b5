#include "pdu/diskette/write/replaced.h"

static bool move_volume(const char *from_name, const char *to_name, uint64_t number,
                        struct error *err)
{
    char *from = paths_path(from_name, number);
    char *to = paths_path(to_name, number);
    bool ok = paths_move(from, to, err);

    free(from);
    free(to);
    return ok;
}

static void forget(struct replaced *replaced)
{
    free(replaced->name);
    free(replaced->numbers.items);
    *replaced = (struct replaced){ 0 };
}

bool replaced_set_aside(struct replaced *replaced, const char *name, const volume_numbers *numbers,
                        struct error *err)
{
    if (numbers->count > 0)
        replaced->name = paths_spare_name(name, "replaced");
    for (size_t i = 0; i < numbers->count; i++) {
        if (!move_volume(name, replaced->name, numbers->items[i], err))
            return false;
        ARRAY_PUSH(replaced->numbers, numbers->items[i]);
    }
    return true;
}

void replaced_restore(struct replaced *replaced, const char *name, struct error *failure)
{
    bool back = true;

    for (size_t i = 0; back && i < replaced->numbers.count; i++)
        back = move_volume(replaced->name, name, replaced->numbers.items[i], &(struct error){ 0 });
    if (replaced->name)
        error_prefix(failure, "--force kept the old diskette as %s", back ? name : replaced->name);
    forget(replaced);
}

void replaced_leave(struct replaced *replaced, const char *name, const struct notes *notes)
{
    if (replaced->name)
        notes_say(notes, "%s is unfinished, so --force kept the old diskette as %s", name,
                  replaced->name);
    forget(replaced);
}

bool replaced_discard(struct replaced *replaced, struct error *err)
{
    bool ok = true;

    for (size_t i = 0; ok && i < replaced->numbers.count; i++) {
        char *path = paths_path(replaced->name, replaced->numbers.items[i]);

        ok = paths_remove(path, err);
        free(path);
    }
    forget(replaced);
    return ok;
}
