"""Finds replacements for the problems of one site."""
