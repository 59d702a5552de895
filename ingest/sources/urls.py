from django.urls import path

from ingest.sources import views

urlpatterns = [
    path("connect/", views.connect_new, name="connect_new"),
    path("p/<slug:slug>/sources/", views.sources, name="sources"),
    path("p/<slug:slug>/sources/connect/", views.connect, name="connect"),
    path("p/<slug:slug>/sources/<int:source_id>/", views.edit, name="edit_source"),
    path("p/<slug:slug>/sources/<int:source_id>/<slug:action>/", views.act, name="act_on_source"),
]
