"""WordPress as an editor."""
