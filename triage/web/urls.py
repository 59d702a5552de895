from django.urls import include, path

from triage.web import demo, home

# Each area's routes, below a project's address.
AREAS: list[str] = ["inbox", "rates", "tokens", "signatures", "nights", "causes"]

urlpatterns = [
    path("", home.home, name="home"),
    path("demo/", demo.load, name="load_demo"),
    *(path("p/<slug:slug>/", include(f"triage.web.{area}.urls")) for area in AREAS),
]
