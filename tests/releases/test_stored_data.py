"""A site and a backup that a release's own code made open whole with today's."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import pytest

from tests.installation import Installation
from tests.releases.released import RELEASES, run_script, unpack
from tests.shared_data import CHECKOUT
from triage.classify.categories import Category

# Every table and column is compared unless it is named here, so a new one cannot be forgotten.
DERIVED_TABLES = {
    "triage_checkpoint",
    "triage_night",
    "triage_outage",
    "triage_reclassification",
    "triage_seriesmonth",
    "triage_seriesmonthcategory",
    "triage_signaturenight",
    "triage_suitemonth",
    "triage_suitemonthcategory",
    "triage_suitenight",
    "triage_variantmonthcategory",
}
# What the classifier and the wording of the day make of the rest. The listings show their effect.
DERIVED_COLUMNS = {
    "triage_failure": {"outage_id", "rule"},
    "triage_message": {"rule", "excerpt", "signature_key", "title", "rules_version"},
    "triage_project": {"derived_at"},
    "triage_signature": {"key", "title"},
}
# A rebuild also applies today's classifier, which may label and group failures otherwise.
# What must hold then is that no decision loses its effect on any failure.
RECLASSIFIED_COLUMNS = {
    "triage_failure": {"signature_id", "category", "cause", "evidence"},
    "triage_message": {"category", "cause", "evidence", "facts"},
    "triage_signature": {
        *("category", "cause", "first_seen", "last_seen", "failure_count"),
        *("merged_into_id", "replaced_by_id"),
    },
}
RECLASSIFIED_IN_LISTINGS = {"signature", "category", "cause", "evidence", "facts", *Category}
# A rebuild may make these rows again under new ids.
REMADE_TABLES = {"tickets_verification"}
# Signing in and using a token change these.
CHANGED_BY_USE = {"auth_user": {"last_login"}, "triage_token": {"last_used_at"}}
CLEARED_BY_USE = {"axes_accessattempt", "axes_accessattemptexpiration"}


class Upgrade(NamedTuple):
    released: dict
    site: dict
    backup: dict


@pytest.fixture(scope="module", params=RELEASES, ids=lambda release: release.commit)
def upgrade(request, tmp_path_factory):
    release, folder = request.param, tmp_path_factory.mktemp
    code, backup = unpack(release, folder("code")), str(folder("backup") / "site.gz")
    with Installation(folder("old")) as old, Installation(folder("new")) as new, ThreadPoolExecutor() as pool:
        built = run_script(release.site_builder, code, old, {"backup": backup})
        given = {"access": built["access"], "projects": list(built["contents"]["listings"])}
        site = pool.submit(run_script, "open_site.py", CHECKOUT, old, given | {"backup": None})
        restored = pool.submit(run_script, "open_site.py", CHECKOUT, new, given | {"backup": backup})
        return Upgrade(built["contents"], site.result(), restored.result())


def test_a_released_site_and_its_backup_open_whole(upgrade, subtests):
    """It is one test, so that a parallel run builds the site once."""
    with subtests.test("the site holds everything"):
        check_holds_everything(upgrade.released)
    for source, found in (("site", upgrade.site), ("backup", upgrade.backup)):
        for stage in ("opened", "rebuilt"):
            with subtests.test(f"{source}, {stage}: rows"):
                lost = lost_values(upgrade.released["tables"], found[stage]["tables"], source, stage)
                assert not lost, "\n".join(lost[:40])
            for project, listings in upgrade.released["listings"].items():
                for name, rows in listings.items():
                    with subtests.test(f"{source}, {stage}: {name} of {project}"):
                        today = found[stage]["listings"][project][name]
                        columns = rows[0].keys() - (RECLASSIFIED_IN_LISTINGS if stage == "rebuilt" else set())
                        assert comparable(today, columns) == comparable(rows, columns)
            with subtests.test(f"{source}, {stage}: decisions"):
                assert lost_decisions(upgrade.released["decisions"], found[stage]["decisions"]) == {}
        with subtests.test(f"{source}: no token gains the right to decide"):
            tokens = found["opened"]["tables"]["triage_token"].values()
            assert {bool(token["can_decide"]) for token in tokens} == {False}
        with subtests.test(f"{source}: pages"):
            assert found["page_faults"] == {}
            assert found["page_faults_after_rebuild"] == {}
        with subtests.test(f"{source}: signing in"):
            session = 200 if source == "site" else 302  # a backup holds no sessions
            assert found["statuses"] == {
                "session": session,
                "password": 200,
                "token": 200,
                "revoked_token": 401,
            }


def check_holds_everything(released):
    tables = released["tables"]

    def values(table, column):
        return {row[column] for row in tables[table].values()}

    def kinds(table, *columns):
        return {tuple(bool(row[column]) for column in columns) for row in tables[table].values()}

    assert [table for table, rows in tables.items() if not rows] == []
    for table in ("triage_correction", "triage_projectrule", "triage_merge", "triage_split"):
        assert kinds(table, "undone_at") == {(True,), (False,)}, table
    for table, column in (
        ("triage_correction", "ci_id"),
        ("triage_snooze", "until"),
        ("triage_test", "merged_into_id"),
        ("triage_message", "log_dropped"),
        ("triage_result", "inherited"),
        ("triage_failure", "outage_id"),
        ("triage_run", "origin"),
        ("tickets_link", "removed_at"),
        ("tickets_suggestion", "dismissed"),
        ("reports_mail", "report_id"),
    ):
        assert kinds(table, column) == {(True,), (False,)}, (table, column)
    in_effect = {effect.split()[0] for effects in released["decisions"].values() for effect in effects}
    assert in_effect == {"label", "ticket", "snooze", "assignee", "note", "part", "merge"}
    assert kinds("tickets_link", "signature_id", "test_id") == {(True, False), (False, True), (True, True)}
    assert values("tickets_ticket", "fix_state") >= {"fixed", "failed_again"}
    assert values("triage_variant", "name") >= {"GA", "Beta"}
    assert len(values("triage_result", "outcome")) == 5
    assert {rule.partition(":")[0] for rule in values("triage_failure", "rule")} >= {
        "correction",
        "project-rule",
    }


def lost_values(released, today, source, stage):
    left_out = DERIVED_TABLES | ({"django_session"} if source == "backup" else set())
    if stage == "rebuilt":
        left_out |= REMADE_TABLES | CLEARED_BY_USE
    lost = []
    for table in sorted(released.keys() - left_out):
        may_change = DERIVED_COLUMNS.get(table, set())
        if stage == "rebuilt":
            may_change = (
                may_change | CHANGED_BY_USE.get(table, set()) | RECLASSIFIED_COLUMNS.get(table, set())
            )
        for pk, row in released[table].items():
            now = today.get(table, {}).get(pk)
            if now is None:
                lost.append(f"{table} {pk} is gone")
                continue
            lost += [
                f"{table} {pk}: {column} was {value!r}, and is {now.get(column, 'gone')!r}"
                for column, value in row.items()
                if column not in may_change and now.get(column, "gone") != value
            ]
    return lost


def lost_decisions(released, today):
    lost = {failure: set(effects) - set(today[failure]) for failure, effects in released.items()}
    return {failure: effects for failure, effects in lost.items() if effects}


def comparable(rows, columns):
    """The released columns. Signatures are numbered, as their keys may change but not what they group."""
    numbers = {}
    return [
        {
            column: numbers.setdefault(row[column], len(numbers)) if column == "signature" else row[column]
            for column in columns
        }
        for row in rows
    ]
