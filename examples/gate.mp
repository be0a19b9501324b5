#!/usr/bin/env pdu
# A regression gate for CI: its exit status is 1 if the arbiter breaks one of its promises.
#
#   iverilog -o arbiter examples/arbiter.v && ./arbiter
#   pdu run examples/gate.mp arbiter.vcd --clock bench.clk
#
# Under --clock, times are numbers of cycles, and `on` runs in every cycle that its signal is high.

word grant = bench.grant[2:0]

on grant != 0 & grant != 1 & grant != 2 & grant != 4 do
  expect false, "several masters have the bus: {format("%03b", read(grant))}"
end

let waiting = []
for i in 0..2 do append(waiting, bench.req[i] & !grant[i]) end

for waits in spectrum(waiting, 19000) do
  print "{waits.signal}: {waits.count} waits, of up to {waits.max} cycles"
  expect waits.count > 500, "this master hardly ever gets the bus"
  expect waits.max <= 12, "a master waited {waits.max} cycles, from cycle {waits.max_at}"
end
