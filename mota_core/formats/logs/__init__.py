"""Episodes and result files: the thesis's run logs, and JSON Lines."""
