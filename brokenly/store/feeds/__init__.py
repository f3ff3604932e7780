"""Product feeds, and the copy that is kept of each."""
