"""Reads figures as a user does: from pages, downloads, commands and the API."""

import csv
import json
import re
from datetime import datetime
from io import StringIO
from itertools import count

import lxml.html
import pytest
from django.core.management import call_command

COUNT = r"([\d,]+) of ([\d,]+)"


def text_of(element):
    return " ".join(" ".join(element.itertext()).split())


def number_in(text):
    return int(re.search(r"\d[\d,]*", text)[0].replace(",", ""))


def rate_in(text):
    """The failures and runs of the first rate, or None for no data. Its percentage has to fit them."""
    found = re.search(rf"[<>]?([\d.]+)% \(?{COUNT}|no data|only skipped", text)
    assert found, f"There is no rate in “{text}”."
    if not found[1]:
        return None
    failures, runs = number_in(found[2]), number_in(found[3])
    assert float(found[1]) == pytest.approx(100 * failures / runs, abs=0.51), text
    return failures, runs


def month_in(text):
    return datetime.strptime(re.search(r"[A-Z][a-z]{2} \d{4}", text)[0], "%b %Y").date()


def with_class(element, name):
    return element.xpath(f".//*[contains(concat(' ', @class, ' '), ' {name} ')]")


def stat(page, label):
    """The text of the tile whose label begins so."""
    [text] = [text for text in map(text_of, with_class(page, "stat")) if text.startswith(label)]
    return text.removeprefix(label)


def fact(page, label):
    [value] = page.xpath("//dt[normalize-space()=$label]/following-sibling::dd[1]", label=label)
    return text_of(value)


def month_table(element):
    """The rates of the first table of months, without those that have no data."""
    rows = with_class(element, "month-table")[0].xpath("tbody/tr")
    return {month_in(text_of(row)): rate for row in rows if (rate := rate_in(text_of(row)))}


def heat_map(page):
    """Each row's link, its description and its months' rates."""
    for row in with_class(page, "heat-map")[0].xpath("tbody/tr"):
        labels = row.xpath("td/a/@aria-description")
        rates = {month_in(label): rate for label in labels if (rate := rate_in(label))}
        yield row.xpath("th/a")[0], text_of(row.find("th")).split(), rates


class Reader:
    def __init__(self, client, project):
        self.client, self.project = client, project

    def response(self, path, **query):
        response = self.client.get(path if path.startswith("/") else f"/p/{self.project.slug}/{path}", query)
        assert response.status_code == 200, path
        return response

    def page(self, path, **query):
        return lxml.html.fromstring(self.response(path, **query).text.replace("<wbr>", "")).find(".//main")

    def pages(self, path, **query):
        """Every page of a long list."""
        for number in count(1):
            yield (page := self.page(path, page=number, **query))
            if not page.xpath("//nav[@aria-label='Pages']/a[@rel='next']"):
                return

    def tests_heat_map(self, **query):
        return [row for page in self.pages("tests/", **query) for row in heat_map(page)]

    def download(self, path, **query):
        return list(csv.DictReader(StringIO(self.response(path, format="csv", **query).getvalue().decode())))

    def command(self, name, *arguments):
        out = StringIO()
        call_command(name, "--project", self.project.name, *arguments, stdout=out, stderr=StringIO())
        return out.getvalue()

    def listing(self, name):
        return json.loads(self.command(name, "--format", "json"))

    def api(self, name):
        answer = self.response(f"/api/v1/projects/{self.project.slug}/{name}", limit=1000).json()
        assert answer["count"] == len(answer["items"])
        return answer["items"]

    def endings(self, key, cause_page):
        """Whether it stopped, and whether with no new commit, on its own page and on the cause page."""
        [heading] = self.page(f"signatures/{key}/").xpath("//*[@aria-label='Where it stands']//h2")
        findings = "//*[@id='ongoing' or @id='stopped']//li[.//h3//a[contains(@href, $key)]]"
        [finding] = self.page(cause_page).xpath(findings, key=key)
        heading, sentence = text_of(heading), text_of(finding)
        stopped = bool(finding.xpath("ancestor::*[@id='stopped']"))
        if heading.startswith("Not tested since") and "no pass since" in sentence:
            stopped = False  # it is listed with the stopped ones, but both pages say that nothing shows a fix
        assert ("failed another way" in heading) == ("failed another way" in sentence)
        stopped &= "failed another way" not in sentence
        return (
            (heading.startswith(("Stopped after", "Seen only on")), "no new commit" in heading),
            (stopped, "no new commit" in sentence),
        )
