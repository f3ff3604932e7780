"""Product feeds: reading their rows, matching links to them, and what they say of stock."""
