#: test:
print 1 + 2 * 3, (1 + 2) * 3, 7 / 2, 6 / 3, -7 mod 3, 7.5 mod 2, 1e3, 1_000, 0b101, 40%
#> 7 9 3.5 2 2 1.5 1000 1000 5 0.4
print 0xffffffffffffffff, 0xffffffffffffffff - 1 == 0xffffffffffffffff, 6 & 3 | 8 ^ 1, (1 << 64) - 1
#> 18446744073709551615 false 11 18446744073709551615
print floor(0.3, 0.1), ceil(0.07, 0.01), 0.3 mod 0.1
#> 0.3 0.07 0
print 0.1 + 0.2, 1 / 3, 2.0, 1e19 * 1e19 * 1e10
#> 0.3 0.333333333333333 2 1e+48

#: test:
print 0.1s + 0.2s == 0.3s, 1h + 1fs - 1h, 1ms / 3, 3 * 1.5us, 10ms mod 3ms, -2min, 1s / 4ms
#> true 1 fs 333.333333333 µs 4.5 µs 1 ms -120 s 250
print 5 Ms, 5 uS, 2 Sec, 5 µS, 1 Min
#> 5 ms 5 µs 2 s 5 µs 60 s
print 5 ms, 5MS, 5µs, 5 µs, 0s, 1ms > 0, max(0, -1ms), abs(-1ms), round(1.26ms, 100us)
#> 5 ms 5 ms 5 µs 5 µs 0 s true 0 1 ms 1.3 ms

#: test: --resample 12MHz
sleep 1ns
print now, now * 12 == 1us
#> 83.333 ns true

#: test:
let name = "x"
print "{name}={{{1 + 1}}} {"in{name}"} \"q\" \\ # {[1, "a", none]}", "a" + "b", len("µs"), "a" < "b"
#> x={2} inx "q" \ # [1, "a", none] ab 2 true
print format("%5.2f|%-4s|%04x|%b|%+d%%|%05d", 3.14159, "é", 255, 5, 3, -4), format(1.2345ms, 1)
#>  3.14|é   |00ff|101|+3%|-0004 1.2 ms
print split(" a  b "), split("a,,b", ","), split("µs", ""), join([1, 2ms], "-")
#> ["a", "b"] ["a", "", "b"] ["µ", "s"] 1-2 ms
print number("0x10"), number(" -2.5 "), number("5%"), number("x"), time("-5 ms"), time("5")
#> 16 -2.5 0.05 none -5 ms none

#: test:
let a = [3, 1,
         2]
let b = a
let c = a + []
append(b, 9)
a[0] = a[-1] + 1
print a, c, remove(a, 1), a == [10, 2, 9], sort(c)
#> [10, 2, 9] [3, 1, 2] 1 true [1, 2, 3]
print min(c), max(4, 7), sum(c), mean(c), median([1ms, 4ms, none, 2ms, 9ms]), sum([]), max([])
#> 1 7 6 2 3 ms 0 none
print floor(-2.5), ceil(2.1), round(2.5), round(-2.5), round(17, 5), sqrt(16), exp(log(2)), cos(sin(0))
#> -3 3 3 -3 15 4 2 1

#: test:
func fib(n)
  if n < 2 then return n end
  return fib(n - 1) + fib(n - 2)
end
func loud(x) print "asked"; return x end
let total = 0
for i in 1..10 do
  if i == 3 then continue elif i > 5 then break else total += i end
end
for x in [1, 2] do let total = 0 end
for i in 2..1 do print "never" end
while total > 10 do total -= 1 end
print fib(15), total, false and loud(true), true or loud(true), not true or loud(false)
#> asked
#> 610 10 false true false

#: test: -- one --two 'th ree'
let trigger = args
let max = 1
print trigger, max(max, 2), input()
#> ["one", "--two", "th ree"] 2 none

#: test:
write_file("f.txt", 1)
append_file("f.txt", "two\nthree")
print read_lines("f.txt"), len(read_file("f.txt"))
print exec ["cat", "f.txt"], exec ["false"], exec ["no-such-command"], exec ["echo", "$HOME;", 5ms]
#> ["1", "two", "three"] 12
#> 1
#> two
#> three
#> $HOME; 5 ms
#> true false false true
#! cannot run "no-such-command"

#: test:
print 1e300, 1e-300 * 1e300, 3.14159265358979323846264338, 0e999, number("1e300"), number("1e999")
#> 1e+300 1 3.14159265358979 0 1e+300 none
print 1d, 1.5d / 1h, time("7d") / 1d
#> 86400 s 36 7

#: test:
let m = {"b": 1, 2: [2],
         3ms: none, }
let same = m
let copy = m + {}
m[2.0] += [3]
m["new"] += 5ms
m[none] -= 1
m[pulse] += "x"
print same, len(m), m["nothing"], 3ms in m, "c" in m
#> {"b": 1, 2: [2, 3], 3 ms: none, "new": 5 ms, none: -1, pulse: "x"} 6 none true false
print remove(copy, "b"), remove(copy, "b"), copy + {2: 0, "b": 4}, {1: 2, 3: 4} == {3: 4, 1: 2}
#> 1 none {2: 0, 3 ms: none, "b": 4} true
for key, value in copy do
  print key, value
  remove(copy, key)
  copy["{key}!"] = 0
end
#> 2 [2]
#> 3 ms none
for key in copy do print key end
#> 2!
#> 3 ms!
for i, x in ["a", "b"] do print i, x end
#> 0 a
#> 1 b
print 2 in [1ms, 2], "b" in "abc", not 1 in none, none.p99, none[0], len(none)
#> true true true none none none

#: test:
let m = {}
for i in 1..5000 do
  m[i * 4096] = i
  if i > 100 and i mod 1000 != 100 then remove(m, (i - 100) * 4096) end
end
print len(m), min(m), sum(m), m[4950 * 4096], m[4096]
#> 104 1000 505050 4950 none

#: test:
let calls = 0
func place() calls += 1; return 1 end
let a = [1, [10, 20]]
a[place()][place()] *= 2
a[0] <<= 4; a[0] |= 3; a[0] ^= 1; a[0] &= 0xfe; a[0] >>= 1; a[0] /= 2; a[-2] -= 1
print a, calls
#> [3.5, [10, 40]] 2

#: test:
let l = [1]
let s = "a"
s += "b"
let rows = [l, s]
let was = rows + []
l += [2]; l += l; s += "c"; s += s
rows[0] += [7]; rows[0] += [8]; rows[1] += "µ"
print len(rows[1])
#> 3
rows[1] += "µ"
print l, s, rows, was, len(rows[1])
#> [1, 2, 1, 2] abcabc [[1, 7, 8], "abµµ"] [[1], "ab"] 4
for x in l do l += [x] end
rows[0] += [rows[1]]
print len(l), rows[0]
#> 8 [1, 7, 8, "abµµ"]

#: test:
let queue = []
for i in 1..1000 do
  append(queue, i)
  if i mod 3 != 0 then remove(queue, 0) end
end
print len(queue), queue[0], remove(queue, 1), remove(queue, -2), queue[1], queue[-2]
#> 333 668 669 999 670 998

#: test:
let l = []
for i in 1..100 do l += [i * 1ms] end
print percentile(l, 0%), percentile(l, 7%), percentile(l, 99.1%), percentile([none], 50%)
#> 1 ms 7 ms 100 ms none
print stddev(2, 4, 4, 4, 5, 5, 7, 9), stddev([1ms, none, 3ms]), stddev([1 << 100, (1 << 100) + 2]), stddev([])
#> 2 1 ms 1 none
let m = {"b": 1, "c": none, "a": 3, "d": 1}
print sort(m), sort(m, by: "value", reverse: true), sort([[2, "x"], [1, "y"]], by: 0), sort(2, none, 1)
#> {"a": 3, "b": 1, "c": none, "d": 1} {"a": 3, "b": 1, "d": 1, "c": none} [[1, "y"], [2, "x"]] [1, 2]
print sort(activity([pulse, high, count[0]], 1ms), by: "duty", reverse: true)[0].signal
#> high

#: test:
let d = date("2026-03-29T00:30:01.25Z")
print d, d + 1d - d, format(d, "%a %-d %b %H:%M:%S.%3N %%"), d.weekday, d.year, date("{d}") == d
#> 2026-03-29 01:30:01.250 CET 86400 s Sun 29 Mar 01:30:01.250 % 7 2026 true
print d + 1h, floor(d + 12h, 1d), ceil(d, 1d), round(d, 15min)
#> 2026-03-29 03:30:01.250 CEST 2026-03-29 00:00:00.000 CET 2026-03-30 00:00:00.000 CEST 2026-03-29 01:30:00.000 CET
print date("2026-07-01") < date("2026-07-01 00:00+0100"), date("2026-02-30"), date("soon"), date()
#> true none none none
#! this source does not say when it began

#: test:
let start = 1
let stop = [start]
let date = 2
func percentile(a) return a end
func stddev() return 4 end
print start, stop[0], date, percentile(3), stddev()
#> 1 1 2 3 4
