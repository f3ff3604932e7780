"""Fetching product feeds and loading their rows."""
