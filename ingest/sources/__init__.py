"""Scraping: polls each source for builds, and loads them one by one."""
