"""Backups, exports, old logs, rebuilds and upgrades."""
