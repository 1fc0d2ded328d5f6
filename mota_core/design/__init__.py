"""Tools for making floors: checks, the generator, sweeps and conversion."""
