"""Data on its way out: backups, exports and old logs."""
