from django.urls import path

from ingest.sources import removal_views, views

urlpatterns = [
    path("connect/", views.connect_new, name="connect_new"),
    path("p/<slug:slug>/sources/", views.sources, name="sources"),
    path("p/<slug:slug>/sources/connect/", views.connect, name="connect"),
    path("p/<slug:slug>/sources/<int:source_id>/", views.edit, name="edit_source"),
    path("p/<slug:slug>/sources/leftovers/", removal_views.remove_leftover, name="remove_leftover"),
    path("p/<slug:slug>/sources/<int:source_id>/remove/", removal_views.remove_source, name="remove_source"),
    path(
        "p/<slug:slug>/sources/<int:source_id>/left-out/",
        removal_views.remove_left_out,
        name="remove_left_out",
    ),
    path("p/<slug:slug>/sources/<int:source_id>/<slug:action>/", views.act, name="act_on_source"),
]
