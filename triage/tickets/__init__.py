"""Tickets: links to failures, sync with trackers, drafts, and whether a fix held."""
