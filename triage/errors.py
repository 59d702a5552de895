class BadInput(Exception):
    """A request that cannot be met. The message is for the person who made it, and names the cause."""
