"""The only way out: every request passes one guard, pace, deadline and size cap."""
