from tests.triage.web.rates.conftest import viewer, visit  # noqa: F401
