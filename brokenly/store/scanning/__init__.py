"""What a running job reads and writes."""
