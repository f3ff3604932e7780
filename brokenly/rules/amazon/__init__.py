"""Amazon's addresses, pages and API answers."""
