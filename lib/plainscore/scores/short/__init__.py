"""Short scores, found by searching among whole points directly. Start at ``search.py``."""
