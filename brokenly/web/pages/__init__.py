"""A file for each page, with its forms."""
