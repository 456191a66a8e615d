"""The fast engine: thousands of regressions at once. ``scores/logistic.py`` is their definition."""
