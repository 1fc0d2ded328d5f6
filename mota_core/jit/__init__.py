"""All that is about Numba and not about the game: compiling, caching, threads and intrinsics.

No kernel allocates memory, so all are compiled without Numba's reference counting, which would slow every call.
"""
