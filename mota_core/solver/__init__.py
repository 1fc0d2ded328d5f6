"""From a floor to arrays, and from arrays to optima, routes and values."""
