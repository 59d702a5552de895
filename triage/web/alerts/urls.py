from django.urls import path

from triage.web.alerts import views

urlpatterns = [
    path("alerts/", views.alerts, name="alerts"),
    path("alerts/new/", views.edit_destination, name="add_destination"),
    path("alerts/<int:pk>/", views.edit_destination, name="destination"),
    path("alerts/<int:pk>/test/", views.send_trial, name="test_destination"),
    path("alerts/<int:pk>/remove/", views.remove_destination, name="remove_destination"),
]
