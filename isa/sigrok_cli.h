/*
 * Asking sigrok-cli about USB analyzers, for the source sigrok: and for "pdu devices". All that it
 * prints is meant for people; what is read here follows its version 0.7.2, with libsigrok 0.5.2.
 */
#pragma once

#include "base/child.h"
#include "base/words.h"

/* Called every few milliseconds while an answer is awaited: false gives up. It may be NULL. */
struct sigrok_waiter {
    bool (*go_on)(void *context);
    void *context;
};

struct sigrok_reply {
    struct buffer output, messages;
    int status; /* as waitpid() gives it */
};

/* Why it failed. */
enum sigrok_cause { SIGROK_OTHER, SIGROK_NO_DEVICE };

/* `arguments` are without the program's name. The child's messages must be freed in any case. */
bool sigrok_cli_start(struct child *child, const word_list *arguments, struct error *err);
/*
 * Runs it until it ends, or has said `enough`, which may be NULL. It fails only where there is no
 * answer; see the status too. A reply starts as zeros, can be used again, and must be freed.
 */
bool sigrok_cli_ask(const word_list *arguments, const char *enough, struct sigrok_waiter waiter,
                    struct sigrok_reply *reply, struct error *err);
void sigrok_reply_free(struct sigrok_reply *reply);
/* Puts a failure into words, with the remedy where one is known. */
enum sigrok_cause sigrok_cli_explain(const char *messages, int status, struct error *err);

/* A line of --scan or --show: "fx2lafw:conn=1.7 - Saleae Logic with 8 channels: D0 D1 ...". */
struct sigrok_model {
    char *address; /* as a source has it: "fx2lafw,conn=1.7" */
    char *name;
    word_list channels; /* in the order of their bits */
};

/* False, with nothing to free, for any other line. */
bool sigrok_model_parse(const char *line, struct sigrok_model *out);
void sigrok_model_free(struct sigrok_model *model);

struct sigrok_scan {
    ARRAY(struct sigrok_model) analyzers;
    struct error trouble; /* with firmware or permissions, which may hide one; or empty */
};

/* The logic analyzers that are attached, without the demo device. Free it in any case. */
bool sigrok_cli_scan(struct sigrok_waiter waiter, struct sigrok_scan *out, struct error *err);
void sigrok_scan_free(struct sigrok_scan *scan);
