"""Turns a floor into the graphs that the kernels read."""
