"""Decisions from data to data, with no network, database or clock."""
