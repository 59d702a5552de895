"""What people teach the classifier: corrections, project rules, merges and splits."""
