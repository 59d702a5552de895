"""What a person would read on the chart pages."""

import json
from datetime import date

from tests.histories import store_history

OUTAGE_TESTS = 40


def words(element):
    return " ".join(element.text_content().split())


def row_names(page):
    return [words(link) for link in page.xpath("//table[@class='heat-map']/tbody//a[@class='name']")]


def cells(page, name):
    """The description of each month in a heat map's first row of that name."""
    row = page.xpath("//table[@class='heat-map']/tbody/tr[th/a[@title=$name]]", name=name)[0]
    return [cell.get("title") or cell[0].get("aria-description") for cell in row.xpath("td[position() > 1]")]


def figures(page):
    return [json.loads(text) for text in page.xpath("//@data-figure")]


def traces(figure):
    return {trace["name"]: trace for trace in figure["data"] if "name" in trace}


def store_outage(project):
    """One night in 20 fails every test. TestAcc0 also fails once by itself."""
    marks = {f"TestAcc{number}": "." * 15 + "E...." for number in range(OUTAGE_TESTS)}
    store_history(project, marks | {"TestAcc0": "..C" + "." * 12 + "E...."}, first=date(2023, 3, 1))
    assert project.failures.exclude(outage=None).count() == OUTAGE_TESTS
