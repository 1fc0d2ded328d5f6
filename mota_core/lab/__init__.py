"""Tools for designing floors: reference agents, checks, the generator and the thesis's own search."""
