/*
 * The symbol table, as runs of addresses that do not overlap. An address belongs to the innermost
 * symbol that covers it. A label without a size, as assembly has, reaches to the next symbol.
 */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "signals-lib/names/elf/reader.h"

struct symbol {
    uint64_t start, end; /* without a size, the end is that of its section */
    bool sized;
    unsigned rank; /* of several at one address, the highest names it */
    const char *name;
};

typedef ARRAY(struct symbol) symbol_list;

static unsigned rank_of(const GElf_Sym *entry)
{
    unsigned binding = GELF_ST_BIND(entry->st_info);

    return 8U * (entry->st_size > 0) + 4U * (GELF_ST_TYPE(entry->st_info) == STT_FUNC) +
           2U * (binding != STB_WEAK) + (binding == STB_GLOBAL);
}

/* Arm and RISC-V mark where code and data begin with symbols such as $t and $d. */
static void add_symbol(symbol_list *symbols, Elf *elf, const GElf_Ehdr *header,
                       const GElf_Sym *entry, const char *name)
{
    unsigned type = GELF_ST_TYPE(entry->st_info);
    Elf_Scn *home = entry->st_shndx < SHN_LORESERVE ? libdw.elf_getscn(elf, entry->st_shndx) : NULL;
    GElf_Shdr section;

    if (!name || !*name || *name == '$' || text_starts_with(name, ".L") ||
        (type > STT_FUNC && type != STT_GNU_IFUNC) || !home ||
        !libdw.gelf_getshdr(home, &section) || !(section.sh_flags & SHF_ALLOC) ||
        (entry->st_size == 0 && !(section.sh_flags & SHF_EXECINSTR)))
        return;

    /* The low bit of a function's address only says that its code is Thumb, or compressed MIPS. */
    bool tagged = type == STT_FUNC && (header->e_machine == EM_ARM || header->e_machine == EM_MIPS);
    uint64_t start = entry->st_value & ~(uint64_t)tagged;
    uint64_t end = entry->st_size ? add_saturating(start, entry->st_size)
                                  : add_saturating(section.sh_addr, section.sh_size);

    if (start >= section.sh_addr && start < end)
        ARRAY_PUSH(*symbols, { start, end, entry->st_size > 0, rank_of(entry), name });
}

static symbol_list list_symbols(Elf *elf, const GElf_Ehdr *header)
{
    symbol_list symbols = { 0 };
    GElf_Shdr table;
    GElf_Sym entry;

    for (Elf_Scn *section = NULL; (section = libdw.elf_nextscn(elf, section));) {
        Elf_Data *data = libdw.gelf_getshdr(section, &table) && table.sh_type == SHT_SYMTAB
                             ? libdw.elf_getdata(section, NULL)
                             : NULL;

        for (int i = 0; data && libdw.gelf_getsym(data, i, &entry); i++)
            add_symbol(&symbols, elf, header, &entry,
                       libdw.elf_strptr(elf, table.sh_link, entry.st_name));
    }
    return symbols;
}

static int compare_symbols(const void *first, const void *second)
{
    const struct symbol *a = first;
    const struct symbol *b = second;

    return a->start != b->start ? COMPARE(a->start, b->start)
           : a->rank != b->rank ? COMPARE(b->rank, a->rank)
           : a->end != b->end   ? COMPARE(b->end, a->end)
                                : strcmp(a->name, b->name);
}

/* The name as C++ or Rust has it, for the caller to free; NULL if it is not mangled. */
static char *demangle(const char *name)
{
    static const char *const names[] = { "__cxa_demangle", NULL };
    static char *(*function)(const char *name, char *room, size_t *size, int *status);

    return text_starts_with(name, "_Z") &&
                   loader_load("libstdc++.so.6", names, &function, &(struct error){ 0 })
               ? function(name, NULL, NULL, &(int){ 0 })
               : NULL;
}

/* Names the addresses from `*at` up to `end` for the symbols that are open, the latest first. */
static void name_up_to(struct value_names *names, symbol_list *open, uint64_t *at, uint64_t end)
{
    while (open->count > 0 && *at < end) {
        const struct symbol *symbol = &open->items[open->count - 1];
        uint64_t stop = MIN(symbol->end, end);

        if (*at < stop) {
            char *plain = demangle(symbol->name);

            value_names_add(names, (struct value_name){ *at, stop - 1, symbol->start,
                                                        plain ? plain : symbol->name });
            free(plain);
            *at = stop;
        }
        open->count -= symbol->end <= end || !symbol->sized;
    }
    *at = end;
}

struct value_names *elf_read_symbols(Elf *elf, const GElf_Ehdr *header)
{
    struct value_names *names = value_names_new(NAMES_OF_FUNCTIONS);
    symbol_list symbols = list_symbols(elf, header);
    symbol_list open = { 0 };
    uint64_t at = 0;
    uint64_t covered = 0; /* a label before this is inside a function */

    if (symbols.count > 0)
        qsort(symbols.items, symbols.count, sizeof *symbols.items, compare_symbols);
    for (size_t i = 0; i < symbols.count; i++) {
        const struct symbol *symbol = &symbols.items[i];

        if ((i > 0 && symbol[-1].start == symbol->start) ||
            (!symbol->sized && symbol->start < covered))
            continue;
        name_up_to(names, &open, &at, symbol->start);
        ARRAY_PUSH(open, *symbol);
        covered = symbol->sized ? MAX(covered, symbol->end) : covered;
    }
    name_up_to(names, &open, &at, UINT64_MAX);
    free(open.items);
    free(symbols.items);
    return names;
}
