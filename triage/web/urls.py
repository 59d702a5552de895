from django.urls import include, path

from triage.web import demo, home
from triage.web.search.views import everywhere

# Each area's routes, below a project's address.
AREAS: list[str] = ["inbox", "rates", "tokens", "signatures", "nights", "causes", "search", "teams", "alerts"]

urlpatterns = [
    path("", home.home, name="home"),
    path("search/", everywhere, name="search_everywhere"),
    path("demo/", demo.load, name="load_demo"),
    *(path("p/<slug:slug>/", include(f"triage.web.{area}.urls")) for area in AREAS),
]
