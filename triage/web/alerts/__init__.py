"""Where a project's alerts go, and what was sent."""
