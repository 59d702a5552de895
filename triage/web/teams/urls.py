from django.urls import path

from triage.web.teams import importing, owners, views

urlpatterns = [
    path("teams/", views.teams, name="teams"),
    path("teams/new/", views.edit_team, name="add_team"),
    path("teams/import/", importing.import_teams, name="import_teams"),
    path("teams/<int:pk>/", views.edit_team, name="team"),
    path("teams/<int:pk>/remove/", views.remove_team, name="remove_team"),
    path("owners/", owners.owners, name="owners"),
    path("owners/<int:pk>/delete/", owners.delete_owner, name="delete_owner"),
]
