import re

from tests.histories import store_history
from tests.triage.checks.reports import PANIC, failing, report
from triage.checks import check_results
from triage.checks.markdown import as_markdown
from triage.reported import ReportedRun
from triage.tickets.linking import link_ticket


def markdown(project, run):
    return as_markdown(check_results(project, [run]))


def test_new_failures_come_first_and_the_rest_are_folded_with_links(project, settings):
    settings.TRIAGE_URL = "https://triage.example.com"
    store_history(project, {"TestKnown": ".C.C.C..", "TestNew": "." * 8, "TestFixed": "D" * 8})
    known = project.failures.filter(category="capacity").first()
    link_ticket(project, "https://github.com/team/provider/issues/12", signature=known.signature)

    text = markdown(project, report(TestKnown="C", TestOther="C", TestFixed=".", TestNew=PANIC))

    shown, *folded = text.split("<details>")
    assert shown.startswith("### Flake Triage: 1 new failure\n")
    assert "TestNew" in shown and PANIC in shown and "TestKnown" not in shown
    assert [re.search(r"Test[A-Z]\w+", each)[0] for each in folded] == ["TestFixed", "TestKnown", "TestOther"]
    assert f"(https://triage.example.com/p/provider/tests/{known.test_id}/)" in text
    assert f"(https://triage.example.com{known.signature.get_absolute_url()})" in text
    assert "/tickets/" in text and "github.com" not in text


def test_a_logs_text_stays_text_and_mentions_nobody(project):
    text = "Error: ask @octocat about #12 </details> <img src=x>\n```\n# Heading\n@team/all"
    written = markdown(project, ReportedRun([failing("Test[@octocat](x)<b>", text, suite="@scope/pkg")]))
    outside_code = re.sub(r"(?s)(`{3,}).*?\1", "", written)
    assert not re.search(r"@\w", written)
    assert not re.search(r"#\d|(?<!\\)<|Heading", outside_code)


def test_it_fits_in_a_comment_and_counts_what_it_leaves_out(project):
    store_history(project, {"TestKnown": "DD"})
    run = ReportedRun(
        [failing(f"Test{number}{'名' * 900}", PANIC + "\n" + "é" * 900) for number in range(300)]
    )
    run.attempts.append(failing("TestKnown", "D"))
    text = markdown(project, run)
    assert 50_000 < len(text.encode()) < 65_536
    assert f"- {300 - text.count('- **Test')} more do not fit here." in text
    assert "Known from the nightlies (1)" in text and text.endswith("</details>\n")
