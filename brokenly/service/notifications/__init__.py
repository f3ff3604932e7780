"""Writes and delivers alerts and digests."""
