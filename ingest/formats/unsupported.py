"""Recognises reports that cannot be read, so that they are never taken for files with no results."""

import re
from io import BufferedReader, TextIOWrapper

from ingest.formats import xml_events
from ingest.formats.errors import UnsupportedReport

_XML_ROOTS = {
    "assemblies": "xUnit.net XML",
    "test-results": "NUnit 2 XML",
    "testng-results": "TestNG's own XML",
    "robot": "Robot Framework XML",
    "catch2testrun": "Catch2 XML",
    "catch": "Catch2 XML",
    "testrun": "CppUnit XML",
    "site": "CTest XML",
    "testlog": "Boost.Test XML",
    "execution": "Open Test Reporting XML",
}
_JSON_KEYS = {
    "Jest JSON": (b'"numFailedTests"',),
    "Mocha JSON": (b'"stats"', b'"passes"'),
    "Playwright JSON": (b'"config"', b'"suites"', b'"specs"'),
    "Cucumber JSON": (b'"elements"', b'"keyword"', b'"steps"'),
    "pytest JSON": (b'"exitcode"', b'"nodeid"'),
    "RSpec JSON": (b'"examples"', b'"full_description"'),
    "Allure JSON": (b'"historyId"', b'"status"'),
    "Ginkgo JSON": (b'"SpecReports"',),
}
_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"(?!Time"|Action"|ImportPath"|@)')
# Formats that can be read, but not as someone has saved them.
_REWRITTEN = {
    "CTRF": (
        re.compile(rb'[^{]{1,500}\{\s*"(?:reportFormat"\s*:\s*"CTRF"|results"\s*:\s*\{\s*"tool")'),
        "with other text before it; remove everything outside the braces",
    ),
    "terraform test's JSON": (
        re.compile(rb'(?s)\W{0,9}\{\s*\n\s*"@level".*\n\s*"test_(?:abstract|run)":'),
        "spread over lines; keep it as it was printed, with one event on each line",
    ),
}
_UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_SIGNS_OF_RESULTS = re.compile(r'=== RUN|--- FAIL|"Action"|##teamcity\[|\.tftest\.|TAP version|started_at')
_A_FAILURE = re.compile(
    r"""(?:status|state|result|outcome)["']?\s*[=:]\s*["'](?:fail|error|broken|unexpected|timedout)"""
    r"""|(?:failed|failures|FailedTests)["']?\s*[=:]\s*["']?[1-9]|<(?:failure|error)\b|--- FAIL|testFailed"""
    r"""|"Action":"fail"|\.\.\. fail|^not ok|,failed,|\bsuccess="false"|<FailedTest\b""",
    re.IGNORECASE | re.MULTILINE,
)
_CHUNK, _OVERLAP = 1024**2, 100


def refuse_if_report(stream: BufferedReader) -> None:
    head, encoding = stream.peek(), "utf-8"
    kind = _XML_ROOTS.get(xml_events.root_tag(head))
    if _JSON_START.match(head):
        kind = next((name for name, keys in _JSON_KEYS.items() if all(key in head for key in keys)), None)
    reason = f"it is {kind}, which cannot be read; have the runner write JUnit XML"
    for name, (sign, advice) in _REWRITTEN.items():
        if not kind and sign.match(head):
            kind, reason = name, f"it is {name} {advice}"
    if head.startswith(_UTF_16_MARKS):
        encoding = "utf-16"
        if not kind and _SIGNS_OF_RESULTS.search(head.decode(encoding, errors="replace")):
            kind, reason = encoding, "it is not UTF-8 text; save it as UTF-8"
    if kind:
        raise UnsupportedReport(reason, _shows_a_failure(TextIOWrapper(stream, encoding, errors="replace")))


def _shows_a_failure(text: TextIOWrapper) -> bool:
    with text:
        tail = ""
        while chunk := text.read(_CHUNK):
            if _A_FAILURE.search(tail + chunk):
                return True
            tail = chunk[-_OVERLAP:]
    return False
