"""What services import: the logger, activities and the link to ordinary log lines."""
