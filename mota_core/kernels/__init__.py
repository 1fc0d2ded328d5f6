"""Numba kernels: arrays in, arrays out. Nothing here allocates, so no call pays for reference counting."""
