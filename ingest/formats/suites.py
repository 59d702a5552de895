"""Terraform's suites shorten to their service, so that variants and formats line up."""

import re
from functools import lru_cache

_SERVICE_PATTERNS = (
    re.compile(r"(?:/services|(?:^|/)internal/service)/([\w.-]+)$"),
    re.compile(r"terraform-provider-\S*?/services?/([\w./-]+)$"),  # a package below a service
)
_BUILD_CONFIGURATION = re.compile(r"_(?:PACKAGE|SERVICE_PUBLIC)_([A-Z0-9_]+)$")


@lru_cache(maxsize=4096)
def short_suite(name: str) -> str:
    """The service in a Go package or a TeamCity build configuration id. Other names stay as they are."""
    for pattern in _SERVICE_PATTERNS:
        if found := pattern.search(name):
            return found[1]
    if found := _BUILD_CONFIGURATION.search(name):
        return found[1].lower()
    return name
