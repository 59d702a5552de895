"""A project of made-up results, stored through the same write path as real ones."""
