from django.urls import path

from triage.web.causes import views

urlpatterns = [
    path("capacity/", views.capacity, name="capacity"),
    path("drift/", views.drift, name="drift"),
    path("timeouts/", views.timeouts, name="timeouts"),
    path("leaks/", views.leaks, name="leaks"),
]
