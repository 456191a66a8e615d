"""From bytes to a table of cells, and from results back to files."""
