/* pdu: the Processing and Display Unit, and the program that users run. */
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "pdu/commands/command.h"
#include "pdu/os/interrupt.h"
#include "pdu/output/messages.h"

/* Else the link could get the number of a closed standard stream, and results would go into it. */
static void fill_standard_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
}

int main(int argc, char **argv)
{
    struct invocation call = { 0 };
    struct error err = { 0 };
    enum verdict verdict = VERDICT_FAULT;

    setlocale(LC_CTYPE, ""); /* numbers stay as they are in every locale */
    fill_standard_streams();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    interrupt_catch();
    if (argc > 1 && strcmp(argv[1], "--complete") == 0)
        verdict = complete_run(argv + 2, (size_t)argc - 2, &err);
    else if (options_parse(argv + 1, (size_t)argc - 1, &call, &err))
        verdict = command_run(&call, &err);
    invocation_free(&call);
    messages_clear_progress();
    if (verdict == VERDICT_FAULT && *err.text)
        messages_say(err.text);
    return (int)verdict;
}
