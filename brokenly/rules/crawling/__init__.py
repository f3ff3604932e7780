"""Which of a site's pages to read, and what a reading is worth."""
