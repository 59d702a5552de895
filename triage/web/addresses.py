from functools import lru_cache
from typing import Any

from django.urls import reverse


@lru_cache(maxsize=8192, typed=True)
def path_of(route: str, *args: Any) -> str:
    """A page has hundreds of links, and the next reader's has the same, so each is looked up once."""
    return reverse(route, args=args)
