__use_yte__: true
__definitions__:
  - import os
  - cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
  - gigabytes = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 2**30

# A job takes a slot for each thread and declares its memory, so `--cores 16` on a laptop does not thrash.
resources:
  slots: ?cpus
  mem_mb: ?max(1, gigabytes - 1) * 1000
# The workflow holds a lock of its own, which a killed run cannot leave behind.
nolock: true
rerun-incomplete: true
# No job leaves half a file for a later run to read, and Snakemake must never delete the published tables.
keep-incomplete: true
# Jobs are named after their code, config and inputs, so the other triggers could only cause needless work.
rerun-triggers: mtime
# Snakemake would hash every input of a job once for each of its outputs.
max-checksum-file-size: 0
scheduler: greedy
