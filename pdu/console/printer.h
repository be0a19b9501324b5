/* Prints the frame that is on the screen. */
#pragma once

#include "frames/screen.h"

#define PRINTER_DEFAULT "probetop-frames.txt"

/* `target` is a file to add to, or | and a command, which reads the frame as its input. */
bool printer_print(struct screen *screen, const char *target, bool ascii, struct error *err);
