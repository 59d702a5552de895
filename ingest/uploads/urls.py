from django.urls import path

from ingest.uploads import listing, taking_back, views

urlpatterns = [
    path("upload/", views.upload_new, name="upload_new"),
    path("upload/<uuid:key>/", views.upload_status, name="upload_status"),
    path("p/<slug:slug>/upload/", views.upload, name="upload"),
    path("p/<slug:slug>/uploads/", listing.uploads, name="uploads"),
    path("p/<slug:slug>/uploads/<int:upload_id>/correct/", taking_back.correct_upload, name="correct_upload"),
    path("p/<slug:slug>/uploads/<int:upload_id>/remove/", taking_back.remove_upload, name="remove_upload"),
    path("p/<slug:slug>/runs/", listing.runs, name="runs"),
    path("p/<slug:slug>/runs/<int:run_id>/correct/", taking_back.correct_run, name="correct_run"),
    path("p/<slug:slug>/runs/<int:run_id>/remove/", taking_back.remove_run, name="remove_run"),
]
