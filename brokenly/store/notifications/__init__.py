"""Who hears of what, and the messages that wait."""
