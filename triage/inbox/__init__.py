"""What needs a decision this morning, and the decisions that people make."""
