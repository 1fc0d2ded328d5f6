"""Follows and writes the replays of mota-js, which go from tile to tile."""
