/* The probe library as it is installed: used through pkg-config, from C and from C++. */
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define MAKE                                                                              \
    "env -u MAKEFLAGS -u MAKELEVEL make -s -C \"$ROOT\" BUILD=\"$PWD/build\" CFLAGS=-O1 " \
    "PREFIX=\"$PWD/usr\" "
#define FLAGS "$(PKG_CONFIG_PATH=usr/lib/pkgconfig pkg-config --cflags --libs probetop)"
#define STRICT " -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror "

static const char program[] = "#include <probetop.h>\n"
                              "#include <stdlib.h>\n"
                              "int main(void) {\n"
                              "    struct pt_wire *w = pt_wire(\"worker.busy\");\n"
                              "    pt_set(w, true);\n"
                              "    return system(\"pdu probes soft:\");\n"
                              "}\n";

static int install(void **state)
{
    if (shell_set_up(state) != 0)
        return -1;
    shell_run(0, MAKE "install-library");
    shell_write_text("main.c", program);
    return 0;
}

TEST(c_and_cpp_link_it_through_pkg_config)
{
    shell_run(0, "cc -std=c99" STRICT "main.c " FLAGS " -o c && c++ -x c++" STRICT "main.c " FLAGS
                 " -o cpp");
    shell_run(0, "LD_LIBRARY_PATH=usr/lib ./c | grep -E ' c\\.[0-9]+\\.worker\\.busy'");
    shell_run(0, "LD_LIBRARY_PATH=usr/lib ./cpp | grep -E ' cpp\\.[0-9]+\\.worker\\.busy'");
}

TEST(it_needs_only_libc_and_its_page_names_all_that_it_offers)
{
    assert_string_equal(
        shell_run(0, "readelf -d usr/lib/libprobetop.so | grep -o 'library: .*' | grep -v ld-linux")
            .out,
        "library: [libc.so.6]\n");
    assert_string_equal(
        shell_run(0, "for name in $(nm -D --defined-only -j usr/lib/libprobetop.so); do grep -qw "
                     "$name usr/share/man/man3/probetop.3 && echo in || echo $name; done | sort -u")
            .out,
        "in\n");
}

TEST(uninstalling_leaves_no_file)
{
    assert_string_equal(shell_run(0, MAKE "uninstall && find usr ! -type d").out, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(c_and_cpp_link_it_through_pkg_config),
        cmocka_unit_test(it_needs_only_libc_and_its_page_names_all_that_it_offers),
        cmocka_unit_test(uninstalling_leaves_no_file),
    };

    return cmocka_run_group_tests(tests, install, shell_tear_down);
}
