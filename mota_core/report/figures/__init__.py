"""Charts and maps, as SVG and PDF."""
