from django.urls import path

from ingest.checks import views

urlpatterns = [path("p/<slug:slug>/check/", views.check_page, name="check")]
