"""What every page needs: routing, sign-in, forms and rendering."""
