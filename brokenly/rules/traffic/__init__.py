"""Page views: reading exports, and matching their rows to pages."""
