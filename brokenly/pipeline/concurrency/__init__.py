"""Queues and batches that know nothing of links."""
