"""Page views."""
