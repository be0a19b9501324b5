# In its first 10 ms, "pdu spectrum test: pulse --to ack" counts 156 answers.

#: test: --for 10ms
let all = start spectrum(pulse, to: ack)
let forgotten = start activity(pulse)
forgotten = none
sleep 1ms
let busy = start activity([pulse, high])
let values = start wordmap(count[1:0])
let between = spectrum(pulse, 1ms, to: ack)
wait ack
let b = stop(busy)
print all.started, between.count, b[0].start, b[0].length, b[1].duty, len(stop(values))
finally do
  let s = stop(all)
  print s.count, s.length, s.max
end
sleep 1s
#> 0 s 15 1 ms 1.018 ms 1 4
#> 156 10 ms 33 µs

#: test: --for 10ms
let m = start spectrum(pulse, to: ack)
let total = 0
on count[7] do
  total += stop(m).count
  m = start spectrum(pulse, to: ack)
end
finally do print total + stop(m).count end
#> 156

#: test:
for i in 1..3000 do
  let m = start spectrum(pulse)
  sleep 1us
end
let m = start activity(pulse)
print stop(m).length
stop(m)
#> 0 s
#! t.mp:7:1: stop takes what start gave, and each only once
#= 2

#: test: --for 10ms --interval 1ms
let total = 0
print spectrum(pulse, to: ack).p99, activity([pulse, ack]), len(wordmap(count[1:0])), spectrum([pulse, ack])
#> none none none [none, none]
every 1ms do total += spectrum(pulse, to: ack).count end
when spectrum(pulse, to: ack).max > 16us for 3ms do
  let values = wordmap(count[1:0])
  remove(values, 0)
  print now, spectrum(pulse, to: ack).start, activity([pulse, high])[1].duty, len(wordmap(count[1:0]))
end
#> 3 ms 2 ms 1 4
finally do print total end
#> 156

#: test: --for 10ms --interval 1ms
let total = 0
when spectrum(pulse, to: ack).count < 0 do end
sleep 1ms
for i in 1..9 do
  total += spectrum(pulse, to: ack).count
  interval 1ms
  sleep 1ms
end
print total + spectrum(pulse, to: ack).count
#> 156

#: test: --for 3ms --interval 1ms
let s = spectrum(walk[0], 1ms, clock: count[0], period: true, bin: 2)
print s.unit, s.length, s.max, s.bin
every 1ms do print activity(high, clock: count[0]).active end
sleep 1s
#> 500
#> cycles 500 32 2
#> 500
#> 500

#: test:
let late = 0
for i in 1..3000 do
  wait count == (i * 7) mod 256 & count != (i * 7 + 1 + i mod 200) mod 256
  if now != i * 7us or level(count == (i * 7 + 1) mod 256) then late += 1 end
end
print late, now
#> 0 21 ms

#: test:
let held = []
for i in 0..255 do held += [count == i] end
let by = 1000
sleep 1us
let slow = "divide(pulse, {by})"
level(slow)
let n = 0
on ack do n += 1 end
for lap in 1..3 do
  for s in held do wait s end
end
wait slow
print now, n
exit
#> 63.937 ms 999

#: test:
for i in 1..40000 do let s = signal("a{i}") end
sleep 1us
for i in 2..1400 do level(divide(pulse, i)) end
#! over 1024 signals with a memory are out of use
