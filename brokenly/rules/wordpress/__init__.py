"""What is particular to WordPress: its pages, its REST interface and its filter."""
