"""Speed, as ratios to a peer or a stated baseline. docs/benchmarks.md has the commands and the results."""
