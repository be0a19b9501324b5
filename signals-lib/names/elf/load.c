/* Opens an ELF file, and says what is wrong with one that cannot name addresses. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "signals-lib/names/elf/reader.h"
#include "signals-lib/names/symbols.h"

struct libdw libdw;

/* The last file's tables. A console compiles its displays again at every key that edits one. */
static struct {
    struct stat file;
    struct value_names *tables[NAMES_KINDS];
} cache;

static bool load_libdw(struct error *err)
{
    static const char *const names[] = { LIBDW_FUNCTIONS(LOADER_NAME) NULL };

    if (!loader_load("libdw.so.1", names, &libdw, err))
        return false;
    libdw.elf_version(EV_CURRENT);
    return true;
}

static void forget_another_file(const struct stat *file)
{
    if (file->st_dev == cache.file.st_dev && file->st_ino == cache.file.st_ino &&
        file->st_size == cache.file.st_size && file->st_ctim.tv_sec == cache.file.st_ctim.tv_sec &&
        file->st_ctim.tv_nsec == cache.file.st_ctim.tv_nsec)
        return;
    cache.file = *file;
    for (size_t kind = 0; kind < NAMES_KINDS; kind++) {
        value_names_free(cache.tables[kind]);
        cache.tables[kind] = NULL;
    }
}

static bool read_tables(Elf *elf, const char *path, enum names_kind kind, struct error *err)
{
    struct value_names **symbols = &cache.tables[NAMES_OF_FUNCTIONS];
    GElf_Ehdr header;

    if (!elf || !libdw.gelf_getehdr(elf, &header))
        return FAIL(err,
                    "%.200s is not an ELF file; give the linker's output, and not the .hex or "
                    ".bin that is made of it",
                    path);
    if (header.e_type == ET_REL)
        return FAIL(err,
                    "%.200s is an object file, whose code has no addresses yet; give the "
                    "linked program",
                    path);
    if (!*symbols)
        *symbols = elf_read_symbols(elf, &header);
    if (value_names_count(*symbols) == 0)
        return FAIL(err,
                    "%.200s has no symbols; give the whole file as it was before strip, or "
                    "link it without -s",
                    path);
    if (!cache.tables[kind])
        cache.tables[kind] = elf_read_lines(elf, *symbols);
    return value_names_count(cache.tables[kind]) > 0 ||
           FAIL(err, "%.200s has no source lines; compile it with -g, or leave out --by line",
                path);
}

static bool read_file(int fd, const char *path, enum names_kind kind, struct error *err)
{
    Elf *elf = S_ISREG(cache.file.st_mode) ? libdw.elf_begin(fd, ELF_C_READ, NULL) : NULL;
    bool ok = read_tables(elf, path, kind, err);

    libdw.elf_end(elf);
    return ok;
}

struct value_names *symbols_load(const char *path, enum names_kind kind, struct error *err)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat file;
    bool ok = fd >= 0 && fstat(fd, &file) == 0;

    if (ok)
        forget_another_file(&file);
    else
        error_set(err, "cannot read %.200s: %s; give the program's ELF file", path,
                  strerror(errno));
    ok = ok && (value_names_count(cache.tables[kind]) > 0 ||
                (load_libdw(err) && read_file(fd, path, kind, err)));
    if (fd >= 0)
        close(fd);
    return ok ? value_names_share(cache.tables[kind]) : NULL;
}
