"""The text of a ticket, from plain values. No Django, no network."""
