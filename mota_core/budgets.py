"""Default search budgets, in states."""

SOLVE_BUDGET = 30_000_000  # about a minute and 4 GB
PIPELINE_BUDGET = 3_000_000  # within 1 GB
