import pytest

from triage.classify import classify
from triage.classify.titles import LEAD, agreed, told_apart

DENIED = (
    "Error: creating Assignment: unexpected status 403 with error: AuthorizationFailed: The client "
    "'6de7fdc4-411b-5405-0fd9-4520874641b2' with object id '4026ef47-3b28-b9ae-3069-e2ee6da05f38' "
    "does not have authorization to perform action 'Microsoft.Authorization/{}/write' over scope "
    "'/subscriptions/b62154fe-ef81-d413-47fb-5834b6735022' or the scope is invalid."
)


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ('exec: "az": executable file not found in $PATH', "az: executable file not found in $PATH"),
        (
            'Status: "ParameterOutOfRange" Message: "The value of the \'Version\' should be in: [1, 2]."',
            "ParameterOutOfRange: The value of the 'Version' should be in: [1, 2]",
        ),
        ("Timed out after 60s", "Timed out after 60s"),
        (
            "Initializing the backend...\nInitializing provider plugins...\n"
            "- Finding latest version of example/widgets...\n\nWarning: Provider is deprecated\n",
            "Warning: Provider is deprecated",
        ),
        ("Please run 'az login' to setup account.", "Please run 'az login' to setup account"),
        (
            "Error: waiting for node pool (\"a\") to start: timeout while waiting for state to become 'UP'",
            "node pool: timeout while waiting for state to become 'UP'",
        ),
        (
            "Error: timeout while waiting for state to become 'DONE'\n\n  with google_sql_database.main,",
            "google_sql_database: timeout while waiting for state to become 'DONE'",
        ),
        (
            "error: timed out waiting for the condition on deployments/web-1",
            "timed out waiting for the condition on deployments/web-1",
        ),
    ],
)
def test_a_title_shows_its_failures_values(text, title):
    assert classify(text).title == title


@pytest.mark.parametrize(
    "sentence",
    [
        "the server could not find the requested resource",
        "the service itself is not available",
        "the job still has not finished",
        "terminate called after throwing an exception",
        "the content-type is not supported",
        "the internationalization setting is invalid",
    ],
)
def test_plain_english_is_never_a_blank(sentence):
    assert classify(f"Error: {sentence}").title_parts.pattern == sentence


def test_a_value_is_shown_only_where_all_failures_agree():
    text = "Error: Cannot create more than {} addresses in zone {} of this project"
    one, two, three = (classify(text.format(*each)).title_parts for each in [(0, "z1"), (0, "z2"), (5, "z2")])
    assert agreed([one, two]).in_full() == "Cannot create more than 0 addresses in zone … of this project"
    assert agreed([agreed([three, one]), two]) == agreed([one, two, three])
    assert agreed([one, two, three]).in_full().startswith("Cannot create more than … addresses")


def test_a_long_title_keeps_the_name_at_its_end():
    title = classify(DENIED.format("roleAssignments")).title
    assert title.startswith("AuthorizationFailed: The client does not have")
    assert "'Microsoft.Authorization/roleAssignments/write'" in title


def test_titles_that_begin_alike_show_their_difference_early():
    full = {key: classify(DENIED.format(key)).title_parts.in_full() for key in ("roleAssignments", "locks")}
    for key, title in told_apart(full, {key: ["unused"] for key in full}).items():
        assert f"Microsoft.Authorization/{key}/write" in title[:LEAD]


def test_equal_titles_fall_back_on_what_else_is_known():
    titles = dict.fromkeys("abc", "Broken")
    fallbacks = {"a": ["Crash", "a"], "b": ["Build", "b"], "c": ["Build", "c"]}
    assert told_apart(titles, fallbacks) == {"a": "[Crash] Broken", "b": "[b] Broken", "c": "[c] Broken"}


@pytest.mark.parametrize(
    "text",
    [
        "Error: login failed with password=SECRET",
        "Error: the password 'SECRET' is invalid",
        "AssertionError: token expected:<SECRET> but was:<null>",
        "Error: SECRETx9Lm2Qp7Zr4T is invalid",
    ],
)
def test_a_title_shows_no_secret(text):
    assert "hunter2" not in repr(classify(text.replace("SECRET", "hunter2")).title_parts)


def test_a_label_does_not_push_another_difference_out_of_sight():
    tags = ", azurerm_resource_group.tags.owner"
    bases = [f"Plan not empty: azurerm_kubernetes_cluster.node_pool.{block}.{'x' * 30}" for block in "ab"]
    full = {title: title for base in bases for title in (base, base + tags)}
    shown = told_apart(full, {key: [str(number)] for number, key in enumerate(full)})
    assert len({title[:LEAD] for title in shown.values()}) == 4
