"""What a report says. Each module reads one part of it, for one week and one scope."""
