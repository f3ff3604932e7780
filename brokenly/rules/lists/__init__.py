"""The links in a text or a table that someone keeps."""
