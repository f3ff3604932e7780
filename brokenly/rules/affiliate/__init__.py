"""Which links earn, for whom, and through which network."""
