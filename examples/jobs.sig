# What each machine of the job service publishes; see jobs.mp.
activity jobserver.*.load --interval 250ms
