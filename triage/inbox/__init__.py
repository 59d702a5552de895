"""What needs a decision this morning."""
