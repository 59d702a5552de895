"""Cleans text for the database, and hashes it."""

import re
from hashlib import blake2b

# PostgreSQL refuses NUL, and no database takes half of a surrogate pair.
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    return UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def digest_of(*texts: str) -> str:
    return blake2b("\x1e".join(texts).encode(errors="surrogatepass"), digest_size=16).hexdigest()


def web_link(url: str) -> str:
    """Pages link to what CI reported, so anything but a web address is dropped."""
    url = url.strip()
    return storable(url) if url.lower().startswith(("http://", "https://")) else ""
