#!/usr/bin/env pdu
# Reports on interrupt latency: as it gets bad, and at the end.
#
#   pdu run examples/latency.mp examples/interrupts.vcd

interval 50ms

let whole = start spectrum(irq, to: isr)
let handlers = []
let by_class = {}

# On a live source it gives the time of day.
func moment(t)
  if date(t) == none then return t end
  return format(date(t), "%a %H:%M:%S.%3N")
end

when spectrum(irq, to: isr).p99 > 40us do
  let s = spectrum(irq, to: isr)
  alert "p99 is {s.p99}; the worst request came at {moment(s.max_at)}"
end

finally do
  let s = stop(whole)
  print "{s.count} requests, {s.p50} to the handler as a rule, and {s.max} at worst"
  print "handlers: p95 {percentile(handlers, 95%)}, deviation {round(stddev(handlers), 10ns)}"
  for class, count in sort(by_class, by: "value", reverse: true) do
    print format("%6d from %s on", count, class)
  end
end

loop
  wait isr
  let began = now
  wait !isr
  handlers += [now - began]
  by_class[floor(now - began, 10us)] += 1
end
