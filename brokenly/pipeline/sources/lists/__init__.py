"""A list of links as a source: the whole list is one document."""
