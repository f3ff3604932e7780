"""Accounts, their users and their secrets."""
