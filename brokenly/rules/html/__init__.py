"""Reading a page's HTML."""
