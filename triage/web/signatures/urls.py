from django.urls import path

from triage.web.signatures import correcting, history, page, regrouping, rules, unknown

urlpatterns = [
    path("signatures/<str:key>/", page.signature, name="signature"),
    path("signatures/<str:key>/merge/", regrouping.merge, name="merge_signature"),
    path("signatures/<str:key>/split/", regrouping.split, name="split_signature"),
    path("unknown/", unknown.unknown, name="unknown"),
    path("rules/", rules.rules, name="rules"),
    path("rules/history/", history.history, name="teaching_history"),
    path("corrections/new/", correcting.correct, name="correct"),
    path("undo/<slug:kind>/<int:override_id>/", history.undo, name="undo"),
]
