"""Tables over all episodes of a run: the error analysis (listed in `registry.py`), and changes between runs."""
