from django.urls import path

from triage.web.signatures import correcting

urlpatterns = [
    path("corrections/new/", correcting.correct, name="correct"),
]
