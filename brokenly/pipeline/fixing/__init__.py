"""Previews, applies and undoes a batch of edits."""
