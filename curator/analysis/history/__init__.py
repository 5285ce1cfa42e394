"""The history of one step or dataset: its runs or versions, and what changed between them."""
