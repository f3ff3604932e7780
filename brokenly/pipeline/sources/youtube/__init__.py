"""A YouTube channel as a source: each video is a document."""
