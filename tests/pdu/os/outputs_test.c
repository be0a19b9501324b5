/* No output takes the place of an input, and one that is not finished leaves nothing behind. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "pdu/os/output_file.h"
#include "tests/support/desk.h"
#include "tests/support/live.h"
#include "tests/support/test.h"

static bool lacks_tmpfile;

/* Stands in for the C library's, to act as NFS or FAT does. */
int open_as_told(const char *path, int flags, mode_t mode) __asm__("open");
int open_as_told(const char *path, int flags, mode_t mode)
{
    if (lacks_tmpfile && (flags & O_TMPFILE) == O_TMPFILE) {
        errno = EOPNOTSUPP;
        return -1;
    }
    return openat(AT_FDCWD, path, flags, mode);
}

static int set_up(void **state)
{
    if (shell_set_up(state) != 0)
        return -1;
    shell_write_text("in.vcd", "$timescale 1us $end $var wire 1 ! a $end $enddefinitions $end\n"
                               "#0 0! #5 1! #10 0! #20\n");
    shell_write_text("in.sim", "wire a\njob j every 1s\ndelay 1ms\nend\n");
    shell_write_text("in.sig", "signal b = !a\n");
    shell_write_text("in.s", "mark 1\n");
    shell_write_text("write.mp", "write_file(args[0], 1)\n");
    shell_write_text("append.mp", "append_file(args[0], 1)\n");
    shell_write_text("snap.mp", "snapshot \"out.vcd\" of [a] before 0s after 1us\n");
    shell_run(0,
              "mkdir logic && perl -e 'print pack \"a8 V3 d2 Q d\", \"<SALEAE>\", 0, 0, 0, 0, 4, "
              "1, 1' >logic/digital_0.bin && pdu record in.vcd in.dsk && "
              "pdu record in.vcd set.dsk --volume-size 1MB");
    return 0;
}

/* `command` writes to out.vcd, which is made a link to `input` in each of the two ways. */
static void check_refused(const char *input, const char *command, const char *message)
{
    for (int symbolic = 0; symbolic < 2; symbolic++) {
        shell_run(0, "cp %s before && ln -f %s %s out.vcd", input, symbolic ? "-s" : "", input);
        assert_contains(shell_run(2, "pdu %s", command).err, message);
        shell_run(0, "cmp before %s && cmp before out.vcd && rm out.vcd", input);
    }
}

TEST(no_command_writes_to_a_source_or_library)
{
    static const struct {
        const char *file, *source, *message;
    } inputs[] = {
        { "in.vcd", "in.vcd", "the source itself" },
        { "in.vcd", "file:./in.vcd", "the source itself" },
        { "in.vcd", "- <in.vcd", "the source itself" },
        { "in.sim", "sim:in.sim,seed=2 --for 1ms", "the source itself" },
        { "logic/digital_0.bin", "logic", "the source itself" },
        { "in.sig", "in.vcd --library in.sig", "the library itself" },
    };
    static const char *const commands[][2] = {
        { "capture", "out.vcd --force" },           { "record", "out.vcd --force" },
        { "activity", "--record out.vcd --force" }, { "activity", ">>out.vcd" },
        { "run write.mp", "-- out.vcd" },           { "run append.mp", "-- out.vcd" },
    };

    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        for (size_t j = 0; j < COUNT_OF(commands); j++) {
            char line[200];

            snprintf(line, sizeof line, "%s %s %s", commands[j][0], inputs[i].source,
                     commands[j][1]);
            check_refused(inputs[i].file, line, inputs[i].message);
        }
    }
}

TEST(no_client_writes_to_what_a_shared_dcu_reads)
{
    static const char *const commands[] = {
        "capture dcu:link out.vcd --force --for 1ms",
        "record dcu:link out.vcd --force --for 1ms",
        "activity dcu:link --for 1ms >>out.vcd",
        "activity dcu:link --for 1ms --expect 'duty >= 0' --junit out.vcd",
        "run write.mp dcu:link -- out.vcd",
    };
    pid_t dcu = live_listen("sim:in.sim");

    for (size_t i = 0; i < COUNT_OF(commands); i++)
        check_refused("in.sim", commands[i], "the source itself");
    assert_int_equal(shell_finish(dcu, SIGTERM), 0);
}

TEST(no_command_writes_to_a_program_or_diskette)
{
    check_refused("write.mp", "run write.mp in.vcd -- out.vcd", "the program itself");
    check_refused("write.mp", "run write.mp in.vcd --record out.vcd --force -- x",
                  "program itself");
    check_refused("snap.mp", "run snap.mp in.vcd --force", "the program itself");
    check_refused("in.vcd", "run snap.mp in.vcd --force", "the source itself");
    check_refused("in.s", "asm in.s in.vcd >>out.vcd", "the program itself");
    check_refused("in.sig", "run write.mp in.vcd -- out.vcd <in.sig", "as standard input");
    check_refused("in.dsk", "play in.dsk >>out.vcd", "the diskette itself");
    check_refused("set.001.dsk", "report set.dsk >>out.vcd", "the diskette itself");
    check_refused("set.001.dsk", "run append.mp set.dsk -- out.vcd", "the diskette itself");
    check_refused("in.dsk", "run write.mp in.vcd -- out.vcd", "is a diskette");
    check_refused("in.vcd", "activity in.vcd >>out.vcd 2>&1", "");
}

TEST(other_files_are_written)
{
    assert_string_equal(shell_run(0, "pdu run write.mp logic -- logic/notes && "
                                     "pdu run append.mp logic -- logic/notes && "
                                     "pdu run write.mp in.vcd -- /dev/stdout | cat logic/notes -")
                            .out,
                        "1\n1\n1\n");
}

TEST(the_console_edits_its_program_and_nothing_else)
{
    static const char *const refused[] = {
        "hardcopy in.vcd", "hardcopy in.sig",     "hardcopy own.mp",
        "hardcopy in.dsk", "save in.vcd --force", "save in.sig --force",
    };
    struct desk *desk = desk_open("in.vcd --library in.sig");
    struct error err;

    shell_run(0, "echo 'print 1' >own.mp && cksum in.* own.mp >sums");
    assert_true(orders_obey(desk, "load own.mp", &err));
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        REQUIRE(!orders_obey(desk, refused[i], &err), "\"%s\" was obeyed", refused[i]);
        assert_contains(err.text, "choose another name");
    }
    REQUIRE(orders_obey(desk, "save own.mp", &err), "%s", err.text);
    desk_close(desk);
    shell_run(0, "cksum in.* own.mp | cmp - sums");
}

TEST(a_killed_capture_leaves_nothing)
{
    static const char *const names[] = { "x.vcd", "x.sr" };

    shell_run(0, "mkdir killed");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        pid_t pdu = shell_start("exec pdu capture test: killed/%s --for 1h", names[i]);

        shell_eventually(
            "find /proc/%d/fd -lname '*/killed/*' -exec test -s {} ';' -print | grep .", pdu);
        assert_int_equal(shell_finish(pdu, SIGKILL), 128 + SIGKILL);
        assert_string_equal(shell_run(0, "ls -A killed").out, "");
    }
}

static void check_making(const char *folder)
{
    char path[40];
    struct output_file file;
    struct error err;

    snprintf(path, sizeof path, "%s/x", folder);
    shell_run(0, "mkdir %s", folder);
    assert_true(output_file_open(&file, path, false, &err));
    fputs("late", file.stream);
    assert_string_equal(
        shell_run(0, "ls -A %s; printf early >%s; chmod 640 %s", folder, path, path).out, "");
    assert_false(output_file_commit(&file, &err));
    assert_contains(err.text, "exists");
    output_file_free(&file);
    assert_string_equal(shell_run(0, "ls -A %s; cat %s", folder, path).out, "x\nearly");
    assert_true(output_file_save(path, "new", INPUT_NONE, &err));
    assert_string_equal(
        shell_run(0, "ls -A %s; stat -c %%a %s; cat %s; rm %s", folder, path, path, path).out,
        "x\n640\nnew");
    assert_true(output_file_open(&file, path, false, &err));
    fputs("first", file.stream);
    assert_true(output_file_commit(&file, &err));
    output_file_free(&file);
    assert_string_equal(shell_run(0, "ls -A %s; cat %s", folder, path).out, "x\nfirst");
}

TEST(a_file_has_no_name_until_it_is_whole_on_any_file_system)
{
    check_making("local");
    lacks_tmpfile = true;
    check_making("remote");
    lacks_tmpfile = false;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_command_writes_to_a_source_or_library),
        cmocka_unit_test(no_client_writes_to_what_a_shared_dcu_reads),
        cmocka_unit_test(no_command_writes_to_a_program_or_diskette),
        cmocka_unit_test(other_files_are_written),
        cmocka_unit_test(the_console_edits_its_program_and_nothing_else),
        cmocka_unit_test(a_killed_capture_leaves_nothing),
        cmocka_unit_test(a_file_has_no_name_until_it_is_whole_on_any_file_system),
    };

    return cmocka_run_group_tests(tests, set_up, shell_tear_down);
}
