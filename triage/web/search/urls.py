from django.urls import path

from triage.web.search import views

urlpatterns = [path("search/", views.in_project, name="search")]
