"""What the page at the end of a link says about itself."""
