#include "pdu/lang/compile/hints.h"

#include <string.h>

#include "base/text.h"

#define ADD_ONE "to count, write x += 1 or x -= 1"
#define COMMENT "a comment starts with #"
#define BLOCK "a block starts with then or do, and ends with end"

/* The first row that fits counts. A start is that of the text from the token on. */
static const struct {
    const char *last; /* the tokens that may stand before; NULL for any */
    const char *start, *hint;
} marks[] = {
    { "+", "+", ADD_ONE },
    { NULL, "++", ADD_ONE },
    { "*", "*", "there is no power; see exp(), log() and <<" },
    { "/", "/", COMMENT ", and floor(a / b) divides to a whole number" },
    { NULL, "//", COMMENT },
    { NULL, "/*", COMMENT },
    { "/", "*", COMMENT },
    { "== !=", "=", "to compare, write == or !=" },
    { "<", ">", "for unequal, write !=" },
    { "for", "(", "write for i in 1..8 do" },
    { "f", "\"", "any string takes {x}, with no f before it" },
    { NULL, "=", "to compare, write ==" },
    { NULL, "%", "for a remainder, write mod" },
    { NULL, "/", "for an odd name, write signal(\"/WR\")" },
    { NULL, "?", "to choose a value, use if, then and else" },
    { NULL, ":=", "to declare, write let x = 1" },
    { NULL, ":\n", BLOCK },
    { NULL, "{", BLOCK },
    { NULL, "}", BLOCK },
    { NULL, "$", "a variable has no $" },
    { NULL, "not in ", "write not x in l" },
    { NULL, "elseif ", "write elif" },
    { NULL, "is ", "to compare, write == or !=" },
};

static const char *const words[][2] = {
    { "elseif elsif", "write elif" },
    { "endif fi done endfor endwhile", "every block ends with end" },
    { "def function fn void", "a function is func NAME(A, B) ... end" },
    { "var const local auto double char bool unsigned", "to declare, write let x = 1" },
    { "int float", "declare with let x = 1, and convert with floor() or number()" },
    { "global nonlocal", "functions and rules see every variable of the top level" },
    { "import from include", "the functions are built in, and a program is one file" },
    { "switch case match", "choose with if and elif" },
    { "pass", "a block may be empty" },
    { "assert", "write expect CONDITION" },
    { "del delete pop", "see remove()" },
    { "True TRUE", "write true" },
    { "False FALSE", "write false" },
    { "None NULL null nil nullptr", "write none" },
    { "printf puts echo println", "write print \"x is {x}\", or see format()" },
    { "str sprintf", "write \"{x}\", or see format()" },
    { "range", "write for i in 0..n - 1 do" },
    { "enumerate items keys values", "write for key, value in x do" },
    { "sorted", "write sort" },
    { "dict", "an empty map is {}" },
    { "strlen length sizeof", "write len" },
    { "push", "write append" },
    { "std stdev", "write stddev" },
    { "strftime", "write format(date(), \"%H:%M\")" },
};

/* Whether the line before that place starts so. */
static bool line_starts_with(struct place place, const char *start)
{
    const char *line = place.script->text + place.at;

    while (line > place.script->text && line[-1] != '\n')
        line--;
    return text_starts_with(line + strspn(line, " \t"), start);
}

const char *hint_for_token(struct place last, struct token token)
{
    const char *script = token.place.script->text;
    const char *text = script + token.place.at;

    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (text_starts_with(text, marks[i].start) &&
            (!marks[i].last || token_is_one_of((struct token){ .place = last }, marks[i].last)))
            return marks[i].hint;
    if (last.at > 0 && text_starts_with(script + last.at - 1, "--"))
        return ADD_ONE;
    if (token_is(token, "(") && last.at > 0 && script[last.at - 1] == '.')
        return "there are no methods; write a call, as in append(l, x)";
    if (token_is(token, ",") && line_starts_with(token.place, "print("))
        return "print takes no brackets";
    if (token_is_one_of(token, "' \u201c \u201d \u2018 \u2019"))
        return "a string stands in plain double quotes";
    return NULL;
}

const char *hint_for_word(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (text_is_one_of(word, words[i][0]))
            return words[i][1];
    return NULL;
}
