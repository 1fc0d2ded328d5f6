# The workflow holds a lock of its own, which a killed run cannot leave behind.
nolock: true
rerun-incomplete: true
# File names already hash code, config and inputs.
rerun-triggers: mtime
drop-metadata: true
scheduler: greedy
