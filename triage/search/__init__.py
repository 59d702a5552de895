"""Finds failures by their text, test, suite or ticket, in all of a project's history."""
