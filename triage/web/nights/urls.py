from django.urls import path

from triage.web.nights import compare_page, grid_page, night_page, outages_page, run_page

urlpatterns = [
    path("nights/", grid_page.grid, name="grid"),
    path("nights/compare/", compare_page.compare, name="compare"),
    path("nights/<str:day>/", night_page.night, name="night"),
    path("outages/", outages_page.outages, name="outages"),
    path("runs/<int:run_id>/", run_page.run, name="run"),
]
