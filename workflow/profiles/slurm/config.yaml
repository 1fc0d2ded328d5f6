# Add slurm_account and slurm_partition to default-resources if the cluster asks for them.
executor: slurm
jobs: 64
latency-wait: 30
# Most jobs take seconds.
slurm-init-seconds-before-status-checks: 5
default-resources:
  runtime: 60
