"""Where a site's documents come from."""
