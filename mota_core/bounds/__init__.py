"""Upper bounds for single states, from a linear relaxation in which resources must choose among their uses."""
