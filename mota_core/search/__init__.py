"""Exact search: a forward pass finds the reachable states, and a backward pass computes their values."""
