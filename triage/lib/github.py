"""Where GitHub's API is, for both Actions and Issues."""


def api_url(site: str) -> str:
    """GitHub's own clouds have a host for the API. An Enterprise Server has a path."""
    if site == "https://github.com" or site.endswith(".ghe.com"):
        return site.replace("://", "://api.")
    return f"{site}/api/v3"
