from django.urls import path

from triage.web.tickets import drafts, links, overview, setup, suggestions, ticket

app_name = "tickets"

urlpatterns = [
    path("", overview.ticket_list, name="list"),
    path("<int:pk>/", ticket.ticket_page, name="ticket"),
    path("<int:pk>/state/", ticket.change_state, name="state"),
    path("<int:pk>/fix-date/", ticket.change_fix_date, name="fix_date"),
    path("link/", links.link, name="link"),
    path("links/<int:pk>/unlink/", links.unlink, name="unlink"),
    path("links/<int:pk>/restore/", links.restore, name="restore"),
    path("suggestions/", suggestions.suggestion_list, name="suggestions"),
    path("draft/", drafts.draft, name="draft"),
    path("filings/<int:pk>/", drafts.filing_page, name="filing"),
    path("sync/", setup.sync_now, name="sync"),
    path("setup/", setup.setup_page, name="setup"),
    path("setup/trackers/new/", setup.tracker_page, name="add_tracker"),
    path("setup/trackers/<int:pk>/", setup.tracker_page, name="tracker"),
]
