# Manages a job service made of jobserver.c, after the example of the Meta toolkit. On each machine,
# in a folder that they all share:
#
#   jobserver launcher &
#   pdu publish soft: nats://lab1 --node m1 --group jobs --library jobs.sig --offer 'jobserver.*'
#
# On two or more, so that the rules outlive any one of them:
#
#   pdu run jobs.mp nats://lab1 --replica jobs --interval 250ms [-- PATIENCE]
#
# And to give it work: pdu call nats://lab1 m1/jobserver.PID.submit NAME SECONDS

let patience = 60s   # for how long the median load may be high
if len(args) > 0 then patience = time(args[0]) end

let loads = "@jobs/jobserver.*.load"
let moves = 0
let next_move = now  # what an action does shows in the loads only a little later
let next_start = now

func is_unfair(order)
  return len(order) > 1 and value(order[-1]) > 5 and value(order[0]) < value(order[-1]) - 1.5
end

func start_server(why)
  next_start = now + 3s
  if call_group("@jobs/jobserver.*.create") then alert "started a server: {why}" end
end

# An overloaded server's job goes to the least loaded one that will have it.
when now >= next_move and is_unfair(ranked(loads)) do
  let order = ranked(loads)
  let busiest = split(order[-1], ".load")[0]
  moves = moves + 1
  next_move = now + 1.5s
  if call "{busiest}.suspend"(moves) then
    if call_group("@jobs/jobserver.*.start", [moves], count: 1, prefer: order) then
      alert "moved a job from {busiest}"
    else
      alert "no server took the job; it waits in the file job-{moves}"
    end
  end
end

when now >= next_start and size(loads) < 3 do
  start_server("there were {size(loads)}")
end

when now >= next_start and size(loads) > 0 and median(value(loads)) > 5 for patience do
  start_server("the median load is {round(median(value(loads)))}")
end
