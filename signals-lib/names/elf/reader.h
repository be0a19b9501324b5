/* What the readers of symbols and of lines share. */
#pragma once

#include <elfutils/libdw.h>
#include <gelf.h>

#include "base/loader.h"
#include "signals-lib/names/value_names.h"

/* clang-format off */
#define LIBDW_FUNCTIONS(X) \
    X(elf_version) X(elf_begin) X(elf_end) X(elf_nextscn) X(elf_getscn) X(elf_getdata) \
    X(elf_strptr) X(gelf_getehdr) X(gelf_getshdr) X(gelf_getsym) \
    X(dwarf_begin_elf) X(dwarf_end) X(dwarf_get_units) X(dwarf_getfuncs) X(dwarf_lowpc) \
    X(dwarf_highpc) X(dwarf_getsrclines) X(dwarf_onesrcline) X(dwarf_lineaddr) X(dwarf_lineno) \
    X(dwarf_lineendsequence) X(dwarf_linesrc)
/* clang-format on */

/* Few runs need it, so it is loaded by the first that does, with the libelf that it rests on. */
extern struct libdw {
    LIBDW_FUNCTIONS(LOADER_POINTER)
} libdw;

/* Both give an empty table where the file has none. */
struct value_names *elf_read_symbols(Elf *elf, const GElf_Ehdr *header);
struct value_names *elf_read_lines(Elf *elf, const struct value_names *symbols);
