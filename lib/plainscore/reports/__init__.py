"""One analysis of a user's table, told three ways: for a terminal, as JSON, and as a web page."""
