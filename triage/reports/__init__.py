"""The weekly e-mail: what it says, who gets it, and its delivery."""
