"""Readers: one module for each outside format, all producing `game` types."""
