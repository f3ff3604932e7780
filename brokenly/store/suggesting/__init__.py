"""What suggestions are made from, and those that were made."""
