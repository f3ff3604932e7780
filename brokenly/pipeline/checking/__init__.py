"""Takes links to their verdicts."""
