"""What to link to in place of a product that has gone."""
