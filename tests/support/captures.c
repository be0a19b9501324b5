#include "tests/support/captures.h"

#include "tests/support/test.h"

static bool check(const struct capture_case *given)
{
    if (given->text)
        shell_write_text("x", given->text);

    struct shell_result result =
        shell_run(-1,
                  "pdu activity x %s --format csv >out; status=$?\n"
                  "sed 1d out | cut -d, -f3-8,10 | tr '\\n' ' '; exit $status",
                  given->arguments);

    bool cut = strstr(result.err, "the source is cut short at") != NULL;

    if (result.status == (given->rows && !cut ? 0 : 2) &&
        (!given->rows || !cut || (given->message && strstr(given->message, "cut short"))) &&
        strcmp(result.out, given->rows ? given->rows : "") == 0 &&
        (given->message ? strstr(result.err, given->message) != NULL : !*result.err))
        return true;
    print_error("%.600s\nwith \"%s\" should give: %s\nand: %s\nbut gives: %s\nand: %s\n",
                given->text ? given->text : "x", given->arguments,
                given->rows ? given->rows : "an error", given->message ? given->message : "no note",
                result.out, result.err);
    return false;
}

void captures_check(const struct capture_case *cases, size_t count)
{
    size_t failures = 0;

    for (size_t i = 0; i < count; i++)
        failures += !check(&cases[i]);
    assert_int_equal(failures, 0);
}
