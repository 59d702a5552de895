import socket
import threading
import time
from email.utils import formatdate

import pytest

from tests.loopback import Reply, StandIn
from triage.lib.remote import FinalError, Remote, TemporaryError, basic, bearer

TOKEN = "s3cret-token"


class Scripted(StandIn):
    """Sends its replies in order, and the last one from then on."""

    def __init__(self, *replies):
        super().__init__()
        self.replies = list(replies)

    def answer(self, request):
        return self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]


def error_from(reply, kind, authorization=None):
    with Scripted(reply) as server, pytest.raises(kind) as caught:
        Remote(server.url, authorization or bearer(TOKEN)).get_json("/things")
    return caught.value


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply("oops", 500), "500"),
        (Reply({"a": "b" * 100}, cut_off=True), "cut off"),
        (Reply(b'{"a": '), "cut-off"),
        (Reply(drop=True), "connection"),
        (Reply({}, hang=5), "timed out"),
        (Reply("<!DOCTYPE html><title>Sign in</title>"), "sign in"),
    ],
)
def test_passing_trouble_is_temporary(reply, words, monkeypatch):
    monkeypatch.setenv("TRIAGE_HTTP_TIMEOUT", "0.5")
    assert words in str(error_from(reply, TemporaryError))


@pytest.mark.parametrize(("status", "words"), [(401, "token"), (403, "permission"), (404, "URL")])
def test_final_errors_say_what_to_fix(status, words):
    error = error_from(Reply({"message": "No entry"}, status), FinalError)
    assert error.status == status
    assert words in str(error)
    assert "No entry" in str(error)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"errorMessages": ["Le champ “Équipe” manque."], "errors": {}}, " (Le champ “Équipe” manque.)"),
        (
            {
                "errorMessages": [],
                "errors": {"labels": "It cannot be set.", "customfield_1": 'Give a "Team".'},
            },
            ' (labels: It cannot be set; customfield_1: Give a "Team")',
        ),
        ({"errorMessages": [], "errors": {}}, ""),
        (
            {"message": "Validation Failed", "errors": [{"field": "title", "code": "missing_field"}]},
            " (Validation Failed; title: missing_field)",
        ),
        ({"message": "Validation Failed", "errors": ["odd"]}, " (Validation Failed)"),
    ],
)
def test_a_refusal_is_given_in_words_and_not_as_json(body, words):
    assert str(error_from(Reply(body, 400), FinalError)).endswith(f"answered 400 Bad Request{words}.")


def test_the_wait_that_a_server_asks_for_is_reported():
    soon = int(time.time()) + 120
    for reply in [
        Reply({}, 429, {"Retry-After": "120"}),
        Reply({}, 503, {"Retry-After": formatdate(soon, usegmt=True)}),
        Reply({}, 403, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": soon}),
        Reply({}, 429, {"RateLimit-Remaining": "0", "RateLimit-Reset": soon}),
    ]:
        assert error_from(reply, TemporaryError).retry_after == pytest.approx(120, abs=20)
    secondary = Reply({"message": "You have exceeded a secondary rate limit."}, 403)
    assert error_from(secondary, TemporaryError).retry_after == 60


def test_a_patient_read_waits_as_asked_and_tries_again(monkeypatch):
    waits = []
    monkeypatch.setattr("triage.lib.remote.time.sleep", waits.append)
    with Scripted(Reply({}, 429, {"Retry-After": "3"}), Reply({}, 500), Reply([1])) as server:
        assert Remote(server.url, patience=10).get_json("/things") == [1]
    assert waits == [3, 0.5]


def test_a_write_is_sent_once():
    with Scripted(Reply({}, 500)) as server, pytest.raises(TemporaryError):
        Remote(server.url, patience=10).send_json("POST", "/things", {})
    assert len(server.requests) == 1


def test_a_moved_write_stays_a_write():
    with Scripted(Reply(b"", 301, {"Location": "/new"}), Reply({"id": 1}, 201)) as server:
        assert Remote(server.url).send_json("POST", "/old", {"a": 1}) == {"id": 1}
    last = server.requests[-1]
    assert (last.method, last.path, last.json()) == ("POST", "/new", {"a": 1})


def test_a_write_is_not_sent_to_another_server():
    with Scripted(Reply({})) as other, Scripted(Reply(b"", 307, {"Location": other.url})) as server:
        with pytest.raises(FinalError, match="redirected"):
            Remote(server.url).send_json("POST", "/old", {})
        assert other.requests == []


def test_no_credentials_follow_a_redirect_to_another_server(tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login name password word\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with Scripted(Reply(b"the log")) as other:
        moved = Reply(b"", 302, {"Location": f"{other.url}/log", "Set-Cookie": "session=1"})
        with Scripted(moved) as server, Remote(server.url, bearer(TOKEN)).download("/log") as file:
            assert file.read() == b"the log"
    assert server.requests[0].headers["Authorization"] == f"Bearer {TOKEN}"
    assert not {"Authorization", "Cookie"} & set(other.requests[0].headers)


def test_a_paging_link_never_leaves_the_server():
    with Scripted(Reply([], headers={"Link": '<https://other.example.com/x?page=2>; rel="next"'})) as server:
        remote = Remote(server.url)
        assert remote.next_link(remote.get_page("/x")[1]) == f"{server.url}/x?page=2"


@pytest.mark.parametrize("authorization", [bearer(TOKEN), basic(f"name:{TOKEN}")])
def test_an_error_never_repeats_the_token(authorization):
    assert TOKEN not in str(error_from(Reply(f"{TOKEN} is wrong", 401), FinalError, authorization))


def test_a_download_past_its_limit_is_refused():
    with Scripted(Reply(b"x" * 2000)) as server, pytest.raises(FinalError, match="1,000 bytes"):
        Remote(server.url).download("/log", max_bytes=1000).__enter__()


def test_a_body_that_trickles_in_hits_the_time_limit(monkeypatch):
    monkeypatch.setenv("TRIAGE_HTTP_TIMEOUT", "0.3")

    def trickle(listener):
        with listener.accept()[0] as client:
            client.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 1000\r\n\r\n")
            try:
                while True:
                    client.sendall(b" ")
                    time.sleep(0.05)
            except OSError:
                return

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=trickle, args=(listener,), daemon=True).start()
        with pytest.raises(TemporaryError, match="timed out"):
            Remote(f"http://127.0.0.1:{listener.getsockname()[1]}").get_json("/")


@pytest.mark.parametrize(
    "secret", ["ghp_" + "Zq7x" * 9, "https://bot:Zq7xZq7xZq7x@host/", '"password": "Zq7x Zq7x Zq7x Zq7x"']
)
@pytest.mark.parametrize("filler", ["word " * 56, " " * 4078], ids=["explanation", "bytes read"])
def test_a_cut_error_keeps_no_piece_of_a_secret(secret, filler):
    error = str(error_from(Reply(f"No: {filler}{secret} and more", 400), FinalError))
    assert "Zq" not in error
    assert "(No:" in error
