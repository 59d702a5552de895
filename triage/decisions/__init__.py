"""What people decide: snoozes, assignees, notes, owners and renamed tests."""
