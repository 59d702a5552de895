from django.contrib.auth import views
from django.contrib.auth.decorators import login_not_required
from django.urls import include, path

from triage.accounts import addresses, first_admin, joining, members, passwords, project_settings
from triage.accounts.new_users import secret_link

of_the_site = [
    path("setup/<str:token>/", first_admin.set_up, name="first_admin"),
    path("login/", views.LoginView.as_view(), name="login"),
    path("logout/", login_not_required(views.LogoutView.as_view()), name="logout"),
    path("password/", passwords.ChangePassword.as_view(), name="password_change"),
    path("email/", addresses.change_address, name="email_change"),
    path("reset/", passwords.AskForReset.as_view(), name="password_reset"),
    path(
        "reset/<uidb64>/<token>/",
        secret_link(passwords.ResetPassword.as_view()),
        name="password_reset_confirm",
    ),
    path("join/", joining.join, name="join"),
    path("join/<str:token>/", joining.open_link, name="invitation"),
]

of_a_project = [
    path("settings/", project_settings.project_settings, name="project_settings"),
    path("settings/faults/", project_settings.project_faults, name="project_faults"),
    path("history.csv", project_settings.export_history, name="export_history"),
    path("members/", members.members, name="members"),
    path("members/<int:membership_id>/", members.change_member, name="change_member"),
    path("members/<int:membership_id>/remove/", members.remove_member, name="remove_member"),
    path(
        "invitations/<int:invitation_id>/withdraw/", members.withdraw_invitation, name="withdraw_invitation"
    ),
]

urlpatterns = [
    path("accounts/", include(of_the_site)),
    path("p/<slug:slug>/", include(of_a_project)),
]
