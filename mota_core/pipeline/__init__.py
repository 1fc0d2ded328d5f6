"""The jobs of the Snakemake workflow. Every file that they make is named by a hash of all that determines it."""
