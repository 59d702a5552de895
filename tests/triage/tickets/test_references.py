import pytest

from triage.tickets.references import (
    BadReference,
    Home,
    TrackerKind,
    parse_home,
    parse_reference,
    references_in,
    url_from_templates,
)

REPOSITORY = Home(TrackerKind.GITHUB, "https://git.example.com", "acme/provider")
JIRA = Home(TrackerKind.JIRA, "https://example.com/jira", "OPS")


@pytest.mark.parametrize(
    "pasted",
    [
        "https://git.example.com/acme/provider/issues/12",
        " HTTPS://Git.Example.com:443/acme/provider/issues/12/?x=1#issuecomment-5\n",
        "https://git.example.com/acme/provider/pull/12/files",
        "<https://git.example.com/acme/provider/issues/12>.",
        "[the ticket](https://git.example.com/acme/provider/issues/12)",
        "Acme/Provider#12",
        "#12",
        "12",
    ],
)
def test_every_spelling_of_a_github_issue_is_the_same_reference(pasted):
    reference = parse_reference(pasted, [REPOSITORY, JIRA])
    assert reference.text == "acme/provider#12"
    assert reference.url == "https://git.example.com/acme/provider/issues/12"


@pytest.mark.parametrize(
    "pasted",
    [
        "ops-7",
        "https://example.com/jira/browse/OPS-7?focusedCommentId=3",
        "https://example.com/jira/projects/OPS/issues/OPS-7",
        "https://example.com/jira/secure/RapidBoard.jspa?rapidView=1&selectedIssue=OPS-7",
    ],
)
def test_every_spelling_of_a_jira_issue_is_the_same_reference(pasted):
    reference = parse_reference(pasted, [REPOSITORY, JIRA])
    assert (reference.text, reference.url) == ("OPS-7", "https://example.com/jira/browse/OPS-7")


@pytest.mark.parametrize(
    ("pasted", "text", "url"),
    [
        ("#12", "#12", ""),
        ("OPS-7", "OPS-7", ""),
        ("b/261834151", "b/261834151", ""),
        ("acme/provider#12", "acme/provider#12", "https://github.com/acme/provider/issues/12"),
        (
            "github.com/acme/provider/issues/12",
            "acme/provider#12",
            "https://github.com/acme/provider/issues/12",
        ),
        (
            "https://bugs.example.com/show?id=4",
            "https://bugs.example.com/show?id=4",
            "https://bugs.example.com/show?id=4",
        ),
        (
            "https://example.atlassian.net/jira/software/c/projects/OPS/boards/1?selectedIssue=OPS-7",
            "OPS-7",
            "https://example.atlassian.net/browse/OPS-7",
        ),
    ],
)
def test_references_need_no_tracker(pasted, text, url):
    reference = parse_reference(pasted)
    assert (reference.text, reference.url) == (text, url)


@pytest.mark.parametrize(
    "pasted",
    [
        "",
        "the TPU ticket",
        "javascript:alert(1)",
        "ftp://example.com/1",
        "https://",
        "https://[",
        "b/1\0",
        "1" * 501,
    ],
)
def test_what_is_no_reference_is_refused(pasted):
    with pytest.raises(BadReference):
        parse_reference(pasted)


def test_a_password_in_a_url_is_refused_without_being_repeated():
    with pytest.raises(BadReference) as raised:
        parse_reference("https://me:hunter2@example.com/bug/1")
    assert "hunter2" not in str(raised.value)


def test_a_bare_number_with_two_repositories_names_the_choices():
    with pytest.raises(BadReference, match="acme/provider#3 or acme/beta#3"):
        parse_reference("#3", [REPOSITORY, Home(TrackerKind.GITHUB, REPOSITORY.site, "acme/beta")])


def test_a_tracker_does_not_hold_the_same_name_on_another_site():
    assert REPOSITORY.holds(parse_reference("acme/provider#1"))
    assert not REPOSITORY.holds(parse_reference("https://example.org/acme/provider/issues/1"))
    assert not REPOSITORY.holds(parse_reference("acme/provider-beta#1"))


@pytest.mark.parametrize(
    ("kind", "url", "home"),
    [
        (TrackerKind.GITHUB, "https://git.example.com/acme/provider/issues?q=is:open", REPOSITORY),
        (TrackerKind.GITHUB, "https://git.example.com/acme/provider.git", REPOSITORY),
        (TrackerKind.JIRA, "https://example.com/jira/browse/OPS-12", JIRA),
        (TrackerKind.JIRA, "https://example.com/jira/projects/OPS/summary", JIRA),
    ],
)
def test_a_tracker_is_named_by_any_of_its_pages(kind, url, home):
    assert parse_home(kind, url) == home


def test_a_skip_reason_gives_its_tickets_and_nothing_that_only_looks_like_one():
    reason = (
        "Needs UTF-8 (https://example.com/docs/encoding). See OPS-7, b/261834151 and "
        "https://git.example.com/acme/provider/issues/12: also #12."
    )
    found = references_in(reason, [REPOSITORY, JIRA])
    assert [reference.text for reference in found] == ["OPS-7", "b/261834151", "acme/provider#12"]


def test_a_url_template_takes_the_number_or_the_whole_reference():
    lines = "https://example.com/find?q={ref}\r\n\nb/  https://example.com/bugs/{id}"
    assert url_from_templates(lines, "b/42") == "https://example.com/bugs/42"
    assert url_from_templates(lines, "#42") == "https://example.com/find?q=%2342"
