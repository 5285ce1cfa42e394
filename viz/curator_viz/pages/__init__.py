"""What the server renders: pages, and the panels beside them."""
