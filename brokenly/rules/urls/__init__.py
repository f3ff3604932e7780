"""Web addresses: reading and comparing them, and what their shape says."""
