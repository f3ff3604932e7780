"""Video descriptions, and whether a channel was listed whole."""
