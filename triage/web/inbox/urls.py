from django.urls import path

from triage.web.inbox import actions, front_page, renames, skip_list

urlpatterns = [
    path("", front_page.inbox, name="inbox"),
    path("inbox/snooze/", actions.snooze, name="inbox_snooze"),
    path("inbox/end-snooze/", actions.end_snooze, name="inbox_end_snooze"),
    path("inbox/assign/", actions.assign, name="inbox_assign"),
    path("inbox/notes/", actions.add_note, name="inbox_note"),
    path("inbox/notes/<int:pk>/delete/", actions.delete_note, name="inbox_delete_note"),
    path("skip-list/", skip_list.skip_list, name="skip_list"),
    path("tests/<int:pk>/merge/", renames.merge_test, name="merge_test"),
    path("tests/<int:pk>/unmerge/", renames.unmerge, name="unmerge_test"),
]
