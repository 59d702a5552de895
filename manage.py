#!/usr/bin/env python
"""Runs a Flake Triage command from a checkout."""

from triage.site.cli import main

if __name__ == "__main__":
    main()
