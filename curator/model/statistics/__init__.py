"""What a table looked like: its rows, and its columns with their types and nulls. Never values."""
