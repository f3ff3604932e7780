"""What a batch of edits is to do, and what came of it."""
