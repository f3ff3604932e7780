"""What reports, pages and the API read."""
