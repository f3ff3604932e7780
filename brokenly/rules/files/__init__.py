"""The files of a static site: their text, and where it holds links."""
