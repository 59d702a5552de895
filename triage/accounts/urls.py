from django.contrib.auth import views
from django.urls import path

from triage.accounts import first_admin

urlpatterns = [
    path("setup/<str:token>/", first_admin.set_up, name="first_admin"),
    path("login/", views.LoginView.as_view(), name="login"),
    path("logout/", views.LogoutView.as_view(), name="logout"),
]
