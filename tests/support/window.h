/* A real terminal: a tmux server of the test's own, with one window. It needs shell_set_up(). */
#pragma once

#include "base/base.h"

/* Runs a line of sh in it. When that ends, "status N" is shown. */
void window_open(int width, int height, const char *command);
/* cmocka's tear-down for a case that opened one. */
int window_close(void **state);

/* The arguments of tmux, such as "send-keys Down Enter". */
void window_do(const char *arguments);
/* Waits until the screen has `text`, or no longer has it. */
void window_await(const char *text);
void window_await_absence(const char *text);
/* Sends keys in the words of tmux, and waits for the text. */
void window_press(const char *keys, const char *text);
/* Borrowed until the next command. */
const char *window_screen(void);
