#: bus.vcd
print wait a, now, wait b, now, wait a within 19us, now, wait a within 1us, now
#> true 10 µs true 10 µs false 29 µs true 30 µs

#: bus.vcd
signal same = !!top.a
wait a
wait same
print now
#> 30 µs

#: bus.vcd
print wait a within 9.5us, now, wait a within 0, wait any [a, b], wait any [a, b] within 5us
#> false 10 µs true 1 none

#: bus.vcd
signal write = !/WR
wait write
print read(data), read(data[63:60]), level(a), level(signal("!a")), wait data == 5, now
#> 18446744073709551614 15 false true true 40 µs

#: bus.vcd --interval 10us
finally do print "finally", now, level(a) end
on a do print "on", now end
when pulses(a) > 0 do print "when", now end
every 30us do print "every", now end
sleep 30us
print "body", now
#> on 10 µs
#> when 20 µs
#> every 30 µs
#> on 30 µs
#> body 30 µs
#> when 40 µs
#> every 60 µs
#> every 90 µs
#> on 90 µs
#> when 95 µs
#> finally 95 µs true

#: bus.vcd --interval 10us
when pulses(a) > 0 and now > 90us do print "the last, short, interval" end
sleep 92us
wait b
print "at the very end", level(b)
#> at the very end true
#> the last, short, interval

#: bus.vcd --interval 10us
sleep 60us
print level(a), read(data), duty(a), duty(a) * 2 > 1, lost()
sleep 10us
print level(a), read(data), lost(), wait a, now
#> false none none false 0 s
#> true 6 20 µs true 90 µs
#! no data for 20 µs from 50 µs

#: bus.vcd --start 15us --for 20us
finally do print now end
print now
wait a
print now
wait a
print "never"
#> 15 µs
#> 30 µs
#> 35 µs

#: test: --for 1s
print "a line that never moves:", wait !high within 5ms, now
#> a line that never moves: false 5 ms

#: test: --clock pulse --for 100
wait count[6]
let a = activity(count[7], 8)
print now, a.unit, a.active, a.pulses, wait ack within 3, now
#> 9 cycles 4 2 false 12

#: test: --for 10ms
let a = activity([pulse, "!pulse"], 2048us)
print a[0].active, a[0].pulses, a[1].duty, a[1].signal, a[0].start, now, len(activity("walk*", 1us))
#> 528 µs 32 0.7421875 !pulse 0 s 2.048 ms 4
let s = spectrum(pulse, 2048us, bin: 8us, bin_start: 1us)
print s.count, s.min, s.max, s.mean, s.bins[0], s.bins[4], s.max_at
#> 32 1 µs 32 µs 16.5 µs 8 0 4.033 ms
print spectrum([pulse, high], 200us, period: true)[1].max, spectrum(pulse, 200us, period: true).max
#> none 64 µs
for w in wordmap(walk, 640us, on: pulse, top: 1) do print w.value, w.count end
#> 1 10

#: test: --for 4ms --interval 1024us
let rises = 0
on seq(pulse, ack, within: 3us) do rises += 1 end
every 1024us do
  for s in [high, signal("walk[{rises mod 4}]")] do print duty(s) end
  print duty("walk*"), pulses([pulse, ack]), rises
  exit 3
end
#> 1
#> 0.25
#> [0.25, 0.25, 0.25, 0.25] [16, 16] 2
#= 3

#: test: --for 10ms
when duty(high) == 1 for 300us do print now end
interval 200us
sleep 1ms
#> 400 µs

#: test: --for 100ms
# A watch that nobody heeds is switched off, and must miss nothing when it is wanted again.
wait count[0]
sleep 50ms
print now, wait count[0] within 0, wait count[0], now
#> 50.001 ms true true 50.003 ms

#: test: --for 1s
expect 1 == 2, "one is {1}"
expect true
print "goes on"
#> goes on
#! t.mp:1:1: failed at 0 s: one is 1
#= 1

#: test: --for 300us
every 100us do print level(high), read(count) end
finally do print read(signal("count[{len(args) + 7}:4]")), level(!"high" | "ack") end
#> true 100
#> true 200
#> true 43
#> 2 false

#: bus.vcd
let name = "top.b"
on a do end
finally do print level(signal("{name}")), read(data) end
#> true 6

#: test: --for 1ms --interval 512us -- 'w*' PULSE
when true do print duty(args[0]), pulses(args[1]) end
finally do print duty("typo{len(args)}*") end
#> [0.25, 0.25, 0.25, 0.25] 8
#! nothing matches "typo2*"
#= 2

#: examples/interrupts.vcd -- 1us
let glitch = 1us
let given = filter(irq, time(args[0]))
sleep 406.5us
print wait any [filter(irq, glitch), isr], now, level(given)
print wait filter(irq, glitch + time(args[0])), now
#> 0 407.11 µs true
#> true 1.37235 ms
#! filter(irq, 2us) starts only at 407.11 µs

#: test: --for 1ms
finally do print "first"; exit; print "never" end
finally do print "second" end
wait !high
expect false
#> first
#> second
#! t.mp:4: this expect was never reached, as the source ended in line 3
#= 2
