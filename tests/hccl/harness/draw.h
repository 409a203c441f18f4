/* draw.h - random calls. All ranks draw together, and differ only where they may. */
#ifndef HARNESS_DRAW_H
#define HARNESS_DRAW_H

#include "operations.h"

const operation *draw_operation(rank *self);

/* Small calls are as likely as large ones. No buffer is much above `most_bytes`. */
call draw_call(rank *self, const operation *op, size_t most_bytes);

/* Gives `what` with placement, kinds of memory and alignment of this rank's own choice. */
call draw_buffers(rank *self, call what);

#endif
