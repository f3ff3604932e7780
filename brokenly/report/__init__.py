"""What is known of a site, rendered for people and programs."""
