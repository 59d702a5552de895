"""Who owns which tests: teams, and single people."""
