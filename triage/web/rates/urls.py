from django.urls import path

from triage.web.failures.views import failures
from triage.web.rates import failure_page, lists_of_tests, one_test_page, tests_page, trends_page

urlpatterns = [
    path("tests/", tests_page.tests, name="tests"),
    path("tests/flakiest/", lists_of_tests.flakiest_tests, name="flakiest"),
    path("tests/switched-off/", lists_of_tests.switched_off_tests, name="switched_off"),
    path("tests/<int:test_id>/", one_test_page.test, name="test"),
    path("trends/", trends_page.trends, name="trends"),
    path("failures/", failures, name="failures"),
    path("failures/<int:failure_id>/", failure_page.failure, name="failure"),
]
