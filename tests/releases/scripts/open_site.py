"""Opens a release's site, or restores its backup, with today's code, and tells what it finds."""

# ruff: noqa: E402 (Django has to start before its models are imported)
import harness

harness.start()

from html import unescape
from unittest.mock import patch

from contents import contents
from django.test import Client


def visitor(**headers):
    return Client(headers={"host": "localhost", **headers}, raise_request_exception=False)


def faults_of(client, pages):
    faults = {}
    for address, text in pages.items():
        response = client.get(address, follow=True)
        if response.status_code != 200:
            faults[address] = f"It answers {response.status_code}."
        elif text not in unescape(response.text.replace("<wbr>", "")):
            faults[address] = f"It does not show “{text}”."
    return faults


def open_site(given):
    access = given["access"]
    if given["backup"]:
        harness.output_of("restore", given["backup"])
    # A command would first apply today's classifier. This stage checks what the migrations alone leave.
    with patch("triage.management.base.for_a_command", lambda project: project):
        found = {"opened": contents(given["projects"])}

    returning, signing_in = visitor(), visitor()
    returning.cookies["sessionid"] = access["session"]
    signing_in.post("/accounts/login/", {"username": access["username"], "password": access["password"]})
    found["statuses"] = {
        "session": returning.get("/accounts/password/").status_code,
        "password": signing_in.get("/accounts/password/").status_code,
    } | {
        token: visitor(authorization=f"Bearer {access[token]}").get(access["api"]).status_code
        for token in ("token", "revoked_token")
    }
    found["page_faults"] = faults_of(signing_in, access["pages"]) | faults_of(visitor(), access["links"])

    harness.output_of("rebuild")
    found["rebuilt"] = contents(given["projects"])
    signatures = {address: text for address, text in access["pages"].items() if "/signatures/" in address}
    found["page_faults_after_rebuild"] = faults_of(signing_in, signatures)
    return found


harness.answer(open_site)
