"""The one fetcher: guard, pace, deadline and size cap."""
