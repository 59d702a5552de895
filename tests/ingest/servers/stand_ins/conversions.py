"""What each server makes of a JUnit file. Each loses what the real one loses."""

import re
from xml.etree import ElementTree

GITLAB_STATUSES = {"failure": "failed", "error": "error", "skipped": "skipped"}
GITLAB_ORDER = ["error", "failed", "success", "skipped"]


def seconds(element):
    return float(element.get("time") or 0)


def first(element, *tags):
    return next((child for tag in tags for child in element.findall(tag)), None)


def jenkins_suites(junit, blocks=()):
    """Suites of one name are merged, and a suite's host, counts and parents are dropped."""
    merged = {}
    for suite in ElementTree.fromstring(junit).iter("testsuite"):
        name = re.sub(r"[/\\:?#%<>]", "_", suite.get("name") or "(junit.xml)")
        cases = [(case, case.get("classname", suite.get("name"))) for case in suite.findall("testcase")]
        if cases := [(suite, "<init>")] * (suite.find("error") is not None) + cases:
            found = merged.setdefault(
                name, {"name": name, "enclosingBlockNames": list(blocks), "cases": [], **_streams(suite, {})}
            )
            found["cases"] += [_jenkins_case(case, classname, found) for case, classname in cases]
    return list(merged.values())


def _streams(element, inherited):
    tags = {"stdout": "system-out", "stderr": "system-err"}
    return {key: element.findtext(tag, inherited.get(key)) for key, tag in tags.items()}


def _jenkins_case(case, classname, suite):
    error, skip = first(case, "error", "failure"), case.find("skipped")
    return {
        "className": classname,
        "name": case.get("name"),
        "status": "SKIPPED" if skip is not None else "PASSED" if error is None else "REGRESSION",
        "duration": seconds(case),
        "errorDetails": None if error is None else error.get("message"),
        "errorStackTrace": None if error is None else error.text or "",
        "skippedMessage": None if skip is None else skip.get("message", skip.text or ""),
        "flakyFailures": [{} for _ in case.findall("flakyFailure")],
        "rerunFailures": [{} for _ in case.findall("rerunFailure")],
        **_streams(case, suite),
    }


def gitlab_cases(junit):
    """Suites are dropped, repeats with one status are one case, and cases are sorted by status and time."""
    cases = {}
    for suite in ElementTree.fromstring(junit).iter("testsuite"):
        for case in suite.findall("testcase"):
            tag = next((tag for tag in GITLAB_STATUSES if case.find(tag) is not None), None)
            output = tag and as_ruby_value(case.findall(tag))
            if output is None and tag in ("failure", "error"):
                output = as_ruby_value(case.findall("system-err"))
            row = {
                "status": GITLAB_STATUSES.get(tag, "success"),
                "name": case.get("name"),
                "classname": case.get("classname"),
                "execution_time": seconds(case),
                "system_output": output,
                "stack_trace": None,
            }
            cases[row["status"], suite.get("name"), row["classname"], row["name"]] = row
    return sorted(cases.values(), key=lambda row: (GITLAB_ORDER.index(row["status"]), -row["execution_time"]))


def as_ruby_value(elements):
    """What Rails' Hash.from_xml, which GitLab uses, makes of the elements with one tag."""
    if len(elements) != 1:
        return [as_ruby_value([element]) for element in elements] or None
    [element] = elements
    text = "" if len(element) and not (element.text or "").strip() else element.text or ""
    if text.strip() or (text and not element.attrib):
        return text
    value = element.attrib | {child.tag: as_ruby_value([child]) for child in element}
    value |= {"__content__": text} if text else {}
    return value if value.keys() - {"type"} else None


def teamcity_rows(junit):
    """As if a runner had sent each case and retry as service messages. TeamCity's own import is closed."""
    rows = []
    for suite in ElementTree.fromstring(junit).iter("testsuite"):
        for case in suite.findall("testcase"):
            suites = dict.fromkeys(filter(None, [suite.get("name"), case.get("classname")]))
            name = ": ".join([*suites, case.get("name")])
            tries = [(each, each) for each in case.findall("flakyFailure")]
            tries += [(case, first(case, "failure", "error"))]
            tries += [(each, each) for each in case.findall("rerunFailure")]
            rows += [{"name": name, **_teamcity_run(*each)} for each in tries]
    return rows


def _teamcity_run(run, error):
    row = {"status": "SUCCESS", "duration": round(seconds(run) * 1000), "details": ""}
    if error is not None:
        texts = [error.findtext("stackTrace") or (error.text or "").strip() or error.get("message", "")]
        for title, tag in [("Stdout", "system-out"), ("Stderr", "system-err")]:
            texts += [f"------- {title}: -------", run.findtext(tag)] if run.findtext(tag) else []
        return row | {"status": "FAILURE", "details": "\n".join(texts)}
    if (skip := run.find("skipped")) is not None:
        return row | {"status": "UNKNOWN", "ignored": True, "ignoreDetails": skip.get("message") or skip.text}
    return row
