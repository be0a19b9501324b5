/* The waveform's orders, and the work that keeps its pane and an export going. */
#pragma once

#include "pdu/console/orders/orders.h"

ORDER(order_wave);
ORDER(order_export);

/* Shows what a call of pdu wave asks for. Its rows are the arguments from `first` on. */
bool desk_show_wave(struct desk *desk, const struct invocation *call, size_t first,
                    struct error *err);
/* Never waits. Returns when to call it again, unless `watch` wakes. */
uint64_t desk_step_waves(struct desk *desk, struct pollfd watch[2]);
/* Steps until the pane has what it wishes for, and with `all`, nothing is left; or until then. */
void desk_await_waves(struct desk *desk, uint64_t until_ns, bool all);
/* One that is not finished leaves no file. */
void desk_end_export(struct desk *desk);
