"""Upper bounds on the final HP. docs/solver.md says which question each answers."""
