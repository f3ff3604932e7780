"""Deciding edits: from a link to its new address, and from a document's text to new text."""
