"""Tables over a whole corpus: summaries, and differences between runs."""
