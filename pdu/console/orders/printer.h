/* Prints the frame that is on the screen. */
#pragma once

#include "frames/screen.h"

#define PRINTER_DEFAULT "probetop-frames.txt"

/* A display is printed whole, with all its pages; any other frame as it is on the screen. */
void printer_add_frame(struct screen *screen, bool ascii, struct buffer *out);
/* `target` is a file to add to, or | and a command, which reads the frame as its input. */
bool printer_print(struct screen *screen, const char *target, bool ascii, struct error *err);
