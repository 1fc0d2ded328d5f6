"""Tables as Parquet, CSV, Markdown and LaTeX."""
