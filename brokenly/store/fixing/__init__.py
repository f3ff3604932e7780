"""Batches of edits, and their progress."""
