"""Making and changing teams, by hand or from a file. `triage.decisions.owners` says what is theirs."""
