from django.urls import path

from ingest.uploads import views

urlpatterns = [
    path("upload/", views.upload_new, name="upload_new"),
    path("upload/<uuid:key>/", views.upload_status, name="upload_status"),
    path("p/<slug:slug>/upload/", views.upload, name="upload"),
]
