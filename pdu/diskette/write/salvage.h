/*
 * A volume that is cut short, or written over, while it is being recorded. The file is no longer
 * ours to read or write, but the newest entries are still in the log or in memory.
 */
#pragma once

#include "pdu/diskette/write/rotation.h"

/* Saves those as NAME.rescued.dsk, and ejects the volume. `news` says what is where. */
void salvage(struct rotation *rotation, struct error *news);
