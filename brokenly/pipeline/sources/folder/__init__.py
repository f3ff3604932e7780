"""A folder of Markdown, MDX and HTML as a source."""
