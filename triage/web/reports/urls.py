from django.urls import include, path

from triage.web.reports import deliveries, reading, subscribing, unsubscribing

of_a_project = [
    path("", subscribing.index, name="index"),
    path("stop/", subscribing.stop, name="stop"),
    path("preview/", reading.preview, name="preview"),
    path("test/", reading.send_test, name="test"),
    path("<int:pk>/", reading.kept_report, name="report"),
    path("lists/new/", subscribing.mailing_list, name="add_list"),
    path("lists/<int:pk>/", subscribing.mailing_list, name="list"),
    path("lists/<int:pk>/remove/", subscribing.remove_list, name="remove_list"),
    path("deliveries/", deliveries.deliveries, name="deliveries"),
    path("deliveries/<int:pk>/retry/", deliveries.try_again, name="try_again"),
]

urlpatterns = [
    path("p/<slug:slug>/reports/", include((of_a_project, "reports"))),
    path("unsubscribe/<slug:token>/", unsubscribing.unsubscribe, name="unsubscribe"),
]
