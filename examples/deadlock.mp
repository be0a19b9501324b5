#!/usr/bin/env pdu
# Finds out how two jobs came to lock each other up:
#
#   pdu run examples/deadlock.mp sim:deadlock --speed max
#
# While all is well it watches only the jobs. Once they stall it turns to the locks, and once
# those prove a deadlock it tells the order of the events that led there.

signal progress = job1.done | job2.done

let events = []

func note(what)
  append(events, "{now}: {what}")
end

on progress do events = [] end
on lock_a.busy do note("lock A is taken") end
on lock_b.busy do note("lock B is taken") end
on lock_a.wait do note("a job waits for lock A") end
on lock_b.wait do note("a job waits for lock B") end

# Whether every one of the signals stays high for that long.
func stuck(signals, time)
  for result in activity(signals, time) do
    if result.duty < 100% then return false end
  end
  return true
end

loop
  if wait progress within 1s then continue end

  if level(job1.working | job2.working) then
    alert "a job has been working for a second"
  elif stuck([lock_a.busy, lock_b.busy, lock_a.wait, lock_b.wait], 1s) then
    alert "deadlock: each job holds one lock, and waits for the other"
    print join(events, "\n")
    exit 1
  end
end
