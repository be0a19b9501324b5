#include "isa/source_files.h"

#include <dirent.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"

/* A Saleae export. Other files in its folder are not read, and so may be written. */
static void list_channels(const char *folder, DIR *listing, word_list *out)
{
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (fnmatch("@(digital|analog)_+([0-9]).bin?(.gz|.xz|.zst|.bz2)", entry->d_name,
                    FNM_EXTMATCH) == 0)
            ARRAY_PUSH(*out, memory_format("%s/%s", folder, entry->d_name));
    closedir(listing);
}

static void list_capture(const char *path, word_list *out)
{
    if (strcmp(path, "-") == 0)
        path = "/dev/stdin";

    DIR *listing = opendir(path);

    if (listing)
        list_channels(path, listing, out);
    else
        words_add(out, path);
}

void source_files_list(const char *name, word_list *out)
{
    if (text_starts_with(name, "sim:")) {
        const char *address = strchr(name, ':') + 1;

        ARRAY_PUSH(*out, memory_slice(address, strcspn(address, ",")));
    } else {
        list_capture(text_starts_with(name, "file:") ? strchr(name, ':') + 1 : name, out);
    }
}

/* Only a plain file can be lost: a terminal or a port may well be read and written. */
struct label source_files_identify(const char *path)
{
    struct stat file;

    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return (struct label){ 0 };
    return label_printf("%jx:%jx", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
}

char *source_files_identify_all(const char *name)
{
    word_list paths = { 0 };
    struct buffer all = { 0 };

    source_files_list(name, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        struct label identity = source_files_identify(paths.items[i]);

        if (*identity.text)
            buffer_printf(&all, "%s%s", all.size ? " " : "", identity.text);
    }
    words_free(&paths);

    char *text = memory_text(buffer_text(&all));

    buffer_free(&all);
    return text;
}
