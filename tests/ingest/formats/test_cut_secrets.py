"""Wherever a text is cut, masking what is kept leaves no piece of a secret."""

import io

import pytest

from ingest.formats import read_stream
from ingest.formats.dates import read_date
from ingest.formats.limits import MAX_MESSAGE_LENGTH
from ingest.formats.messages import MessageBuffer, shorten
from ingest.servers.logs import ENDING_LINES, _ending_of
from triage.classify import mask_secrets

PIECE = "q8Zr"
KEY = "-----BEGIN " + "PRIVATE KEY-----\n" + f"{PIECE * 16}\n" * 25 + "-----END " + "PRIVATE KEY-----"
SECRETS = [
    KEY,
    f'password = "{PIECE * 30}"',
    f"ghp_{PIECE * 9}",
    f"token = <<EOT\n{PIECE * 5}\n{PIECE * 5}\nEOT",
]
NAMES = ["key", "password", "token", "heredoc"]


def filler(length):
    return ("a line of the log\n" * length)[: length - 1] + "\n"


@pytest.mark.parametrize("secret", SECRETS, ids=NAMES)
def test_a_secret_that_straddles_a_cut(secret):
    start, _, end = shorten("." * 100_000).split("\n")
    for inside in range(10, len(secret), len(secret) // 5):
        log = filler(len(start) - inside) + f"{secret}\n{filler(36_000)}{secret}\n"
        log += filler(len(end) - inside)
        kept = shorten(log)
        assert PIECE not in mask_secrets(kept)
        assert len(kept) <= MAX_MESSAGE_LENGTH


def test_a_key_that_arrives_line_by_line_while_the_buffer_is_shortened():
    buffer = MessageBuffer()
    for line in f"{filler(3 * MAX_MESSAGE_LENGTH - 500)}{KEY}\nError: no".splitlines(keepends=True):
        buffer.add(line)
    assert PIECE not in mask_secrets(buffer.text())


def test_a_secret_that_masking_will_find_is_left_so_that_the_file_is_known_again():
    assert shorten(f"{SECRETS[1]}\n{filler(100_000)}").startswith(SECRETS[1])


@pytest.mark.parametrize("secret", [*SECRETS, f"password={PIECE * 1000}"], ids=[*NAMES, "long line"])
def test_the_end_of_a_servers_log(secret):
    for after in range(ENDING_LINES - 3, ENDING_LINES):
        log = f"{secret}\n" + "a line\n" * after
        assert PIECE not in mask_secrets(_ending_of(io.BytesIO(log.encode())).text)


@pytest.mark.parametrize(
    "output",
    [
        f"{'x' * 3980} https://ci:{PIECE * 9}@example.com\n",
        f"{SECRETS[3]}\n" + "a line\n" * 57,
        f"##[error]{'x' * 970} https://ci:{PIECE * 9}@example.com\n",
    ],
    ids=["long line", "many lines", "job's error"],
)
def test_a_go_packages_own_output(output):
    ending = "ok  " if output.startswith("##") else "FAIL"
    log = f"=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\n{output}{ending}\texample.com/a\t0.1s\n"
    (run,) = read_stream(io.BytesIO(log.encode()), "go.log")
    (failure,) = run.failures
    assert PIECE not in mask_secrets(failure.message)


def test_an_ambiguous_date_is_quoted_masked_and_short():
    with pytest.raises(ValueError, match="day first or month first") as refusal:
        read_date(f"04/03/2025 ghp_{PIECE * 9} {filler(5000)}")
    assert PIECE not in str(refusal.value)
    assert len(str(refusal.value)) < 200
