"""Finds and reads the pages of a website."""
