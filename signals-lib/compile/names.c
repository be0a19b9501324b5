/* Names of values in expressions: `W names 0:idle`, `W symbols FILE`, and `W == idle`. */
#include <string.h>

#include "base/text.h"
#include "signals-lib/compile/compiling.h"
#include "signals-lib/logic.h"
#include "signals-lib/names/naming.h"

/* The table lasts as long as the compiler. */
static bool give_names(struct compiler *compiler, struct value_names *names, struct node_word *word)
{
    if (!names)
        return false;
    ARRAY_PUSH(compiler->tables, names);
    word->names = names;
    word->word = true;
    return true;
}

/* A library's files lie beside it, so that both can be kept together and used from anywhere. */
static char *full_path(const struct compiler *compiler, const char *path)
{
    const char *library = compiler->definitions ? library_path(compiler->scope->library) : "";
    const char *slash = *path == '/' ? NULL : strrchr(library, '/');

    return memory_format("%.*s%s", slash ? (int)(slash - library) + 1 : 0, library, path);
}

static struct value_names *load_symbols(struct compiler *compiler, const char *path,
                                        const struct node_word *word)
{
    bool by_line = compiler->display && display_says(compiler->display, DISPLAY_WORD_BY, "line");

    if (compiler->scope->restricted &&
        (!compiler->definitions || *path == '/' || strstr(path, ".."))) {
        error_set(compiler->err, "under --restricted, symbols come only from a file that the "
                                 "library names, in its own folder or below; put it there");
        return NULL;
    }

    char *full = full_path(compiler, path);
    struct value_names *names = naming_from_file(full, NAMES_OF_FUNCTIONS, word, compiler->err);
    struct value_names *lines =
        names && by_line ? naming_from_file(full, NAMES_OF_LINES, word, compiler->err) : NULL;

    free(full);
    if (lines) {
        ARRAY_PUSH(compiler->tables, lines);
        ARRAY_PUSH(compiler->lines, { names, lines });
    }
    if (lines || !by_line)
        return names;
    value_names_free(names);
    return NULL;
}

bool compile_naming(struct compiler *compiler, const struct term *term, struct node_word *out)
{
    if (!compile_wires(compiler, term->parts.items[0], out))
        return false;
    return give_names(compiler,
                      term->kind == TERM_NAMED ? naming_from_list(term->text, out, compiler->err)
                                               : load_symbols(compiler, term->text, out),
                      out);
}

/* From --names or --elf, one of which the display has. */
static bool take_option(struct compiler *compiler, struct node_word *word)
{
    const char *list = compiler->display->options[DISPLAY_NAMES];

    return give_names(compiler,
                      list ? naming_from_list(list, word, compiler->err)
                           : load_symbols(compiler, compiler->display->options[DISPLAY_ELF], word),
                      word) ||
           FAIL_AT(compiler->err, list ? "--names" : "--elf");
}

static bool has_option(const struct compiler *compiler)
{
    return compiler->display && display_gives_names(compiler->display);
}

/* Whether it is the word that a comparison took the names for, but for the bits of a mask. */
static bool was_compared(const struct compiler *compiler, const struct node_word *word)
{
    bool same = compiler->compared.count == word->width;

    for (size_t i = 0; same && i < word->width; i++)
        same = word->bits[i] == compiler->compared.items[i] || word->bits[i] == ISA_LOW;
    return same;
}

void compiler_take_display(struct compiler *compiler, const struct display *display)
{
    compiler->display = display;
}

bool compiler_has_used_names(const struct compiler *compiler)
{
    return compiler->compared.count > 0;
}

bool compiler_give_names(struct compiler *compiler, struct node_word *word, bool sole,
                         struct error *err)
{
    compiler->err = err;
    if (!has_option(compiler))
        return true;

    bool taken = compiler_has_used_names(compiler) && compiler->display->options[DISPLAY_NAMES];

    return !(was_compared(compiler, word) || (sole && !taken)) || take_option(compiler, word);
}

struct value_names *compiler_shown_names(const struct compiler *compiler, struct value_names *names)
{
    for (size_t i = 0; i < compiler->lines.count; i++)
        if (compiler->lines.items[i].functions == names)
            return compiler->lines.items[i].lines;
    return names;
}

bool need_numbers(struct compiler *compiler, const struct node_word *word, const char *name)
{
    const struct value_name *last = value_names_at(word->names, value_names_count(word->names) - 1);

    if (!last || last->first < TEXT_STATE_HASHES ||
        !probes_find_text(compiler->scope->probes, word->names))
        return true;
    return FAIL(compiler->err,
                "the values of \"%.100s\" are texts, which have no numbers and no order; compare "
                "it with == or != and a name, such as \"%.100s\"",
                name ? name : "this word", last->text);
}

/* `word` RELATION `value`, which is given as the word's own bits. */
static uint16_t compare_with(struct circuit *circuit, const struct node_word *word,
                             const char *relation, uint64_t value, bool as_signed)
{
    struct node_word *sides = memory_new(2, sizeof *sides);

    sides[0] = *word;
    sides[1].width = word->width;
    sides[0].is_signed = sides[1].is_signed = as_signed && word->is_signed;
    for (size_t i = 0; i < word->width; i++)
        sides[1].bits[i] = value >> (word->width - 1 - i) & 1 ? ISA_HIGH : ISA_LOW;

    uint16_t node = logic_compare(circuit, &sides[0], relation, &sides[1]);

    free(sides);
    return node;
}

/* High while the word has any of the values of that name. */
static uint16_t is_named(struct circuit *circuit, const struct node_word *word, const char *text)
{
    uint64_t most = low_bits(word->width);
    uint16_t any = ISA_LOW;

    for (const struct value_name *name = NULL;
         (name = value_names_find_text(word->names, text, name)) && name->first <= most;) {
        uint16_t within =
            name->first == name->last
                ? compare_with(circuit, word, "==", name->first, false)
                : circuit_gate(circuit, ISA_AND,
                               compare_with(circuit, word, ">=", name->first, false),
                               compare_with(circuit, word, "<=", MIN(name->last, most), false));

        any = circuit_gate(circuit, ISA_OR, any, within);
    }
    return any;
}

static bool compare_by_name(struct compiler *compiler, const struct node_word *word,
                            const char *subject, const char *relation, const char *text,
                            uint16_t *out)
{
    const struct value_name *name = value_names_find_text(word->names, text, NULL);

    if (name->first > low_bits(word->width))
        return FAIL(compiler->err,
                    "\"%.100s\" is at 0x%" PRIx64 ", beyond the %zu bits of \"%.100s\"; put the "
                    "missing bits in front, as in {16'h0800, pc}",
                    text, name->first, word->width, subject);
    if (text_is_one_of(relation, "== !=")) {
        *out = is_named(compiler->circuit, word, text);
        *out = *relation == '!' ? circuit_not(compiler->circuit, *out) : *out;
        return true;
    }
    if (name->first != name->last || value_names_find_text(word->names, text, name))
        return FAIL(compiler->err,
                    "\"%.100s\" names several values; compare it with == or !=", text);
    *out = compare_with(compiler->circuit, word, relation, name->first, true);
    return need_numbers(compiler, word, subject);
}

/* The names of --names or --elf come before the word's own, if they have this one. */
static bool try_option(struct compiler *compiler, struct node_word *word, const char *text)
{
    const char *list = compiler->display->options[DISPLAY_NAMES];
    struct node_word *named = memory_copy(word, sizeof *word);
    bool ok = list ? give_names(compiler, naming_from_list(list, NULL, compiler->err), named)
                   : take_option(compiler, named);

    if (ok && value_names_find_text(named->names, text, NULL)) {
        ok = take_option(compiler, word);
        for (size_t i = compiler->compared.count ? word->width : 0; i < word->width; i++)
            ARRAY_PUSH(compiler->compared, word->bits[i]);
    } else if (ok && !word->names) { /* for a message to list */
        word->names = named->names;
    }
    free(named);
    return ok;
}

/* Whether the term is a word that `word` can sensibly be compared with. It says nothing. */
static bool is_a_peer(const struct compiler *compiler, const struct term *term,
                      const struct node_word *word)
{
    bool of_texts = probes_find_text(compiler->scope->probes, word->names) != NULL;
    struct scope quiet = *compiler->scope;
    struct node_word *value = NEW(struct node_word);
    struct circuit *circuit = circuit_new();
    struct error ignored = { 0 };

    quiet.notes = NULL;

    struct compiler *trial = compiler_new(&quiet, circuit);

    trial->err = &ignored;
    trial->depth = compiler->depth;

    bool is = compile_term(trial, term, value)
                  ? (of_texts ? value->names != NULL : value->width > 1 || word->width == 1)
                  : ignored.code == ERROR_IN_DEFINITION;

    compiler_free(trial);
    circuit_free(circuit);
    free(value);
    return is;
}

bool compile_by_name(struct compiler *compiler, const struct term *term, struct node_word *word,
                     uint16_t *out, bool *done)
{
    const struct scope *scope = compiler->scope;
    const struct term *right = term->parts.items[1];
    const char *subject = name_of_term(term->parts.items[0]);

    *done = false;
    if ((right->kind != TERM_NAME && right->kind != TERM_VALUE) || word->width > ISA_WORD_BITS)
        return true;
    if (has_option(compiler) && !try_option(compiler, word, right->text))
        return false;
    if (!word->names)
        return true;
    subject = subject ? subject : "the word";
    if (!value_names_find_text(word->names, right->text, NULL)) {
        if (right->kind == TERM_NAME && is_a_peer(compiler, right, word))
            return true;
        if (!scope_need_name(scope, word->names, subject, right->text, compiler->err))
            return false;
    } else if (word->width > 1 && scope_has_probe(scope, right->text) &&
               is_a_peer(compiler, right, word)) {
        notes_say(scope->notes,
                  "\"%.100s\" is taken as a value of \"%.100s\"; for the signal, write {%.100s}",
                  right->text, subject, right->text);
    }
    *done = true;
    return compare_by_name(compiler, word, subject, term->text, right->text, out);
}
