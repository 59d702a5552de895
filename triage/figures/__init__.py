"""Counts, rates, windows and completeness. Pages, mail, commands and the API all ask here."""
