"""Reads what a failed check or wait says: its author's message, and then the tool's own words."""

import re

from triage.classify.gist import authors_words, first_sentence, generalise
from triage.classify.patterns import regex
from triage.classify.titles import aside, blank, plain, unmarked

_EXCEPTION = regex(
    r"(?m)^(?:E +|Caused by: |Cause: |cause: |Exception in thread \"[^\"]*\" |sbt\.ForkMain\$ForkError: )*"
    r"(?:[\w$]+\.)*((?:[A-Z][\w$]*)?(?:Error|Exception|Failure|Failed))(?: \[\w+\])?(?:: ?(.*)|$)"
)
_INNER_EXCEPTION = regex(r"(?:(?:[\w$]+\.)+[A-Z][\w$]*(?:Error|Exception): )+")
# These classes say no more than that a check failed.
_CHECK_CLASS = regex(r"Assertion\w*|Comparison\w*|TestFailed\w*|Error")
_JUNIT = regex(r"(.*?) ?(?:==> (.*)|(expected: ?<.*))")
_ASSERTJ = regex(
    r"(?m)(?:^|Assertion\w*Error: ?)(?:\[(.+)\] ?)?\n?"
    r"(Expecting\b.*|expected: .*(?=\nbut was))((?:\n.*){0,12})"
)
_MATCHER = regex(r"(?m)^((?:not )?to [a-z][a-z ]*[a-z])(?::?\n(?:<.*>: )?(?!at |In \[|---)(.+))?")
_UNITTEST = regex(r"(.*(?: != | == | is not | not found in | not \w+ than | unexpectedly |None).*?) : (.+)")
_TESTIFY = regex(r"(?m)^Error Trace:.*\n(?:.*\n){0,30}?Error:\s+(.+)")
_TESTIFY_MESSAGE = regex(r"(?m)^Messages:\s+(.+)")
_SCALATEST = regex(r"passed to eventually never returned normally(?:.*?Last failure message: (.*))?")
_KAFKA = regex(r"Condition not met within timeout (\d+)\.? ?(.*)")
_AWAITILITY = regex(
    r"(?s)(?:[Cc]ondition with alias '?(?P<alias>.+?)'? (?:didn't complete|defined as)"
    r"|(?:Assertion condition defined as a|Condition with|(?=Lambda)) ?(?:[Ll]ambda(?: expression)? in )?"
    r"(?:[a-z]\w*\.)+(?P<owner>[A-Z]\w*)\S*(?: that uses [\w.$]+(?:, ?[\w.$]+)*:?)? (?P<rest>.*?) ?within \d)"
)
_GOMEGA = regex(
    r"(?m)^(?:\S+\.go:\d+: ?|\[FAILED\] )\n?(?P<waited>)(?P<said>(?:.*\n){0,4}?)"
    r"(?P<check>Expected\n<|Expected success|Unexpected error:|The function passed to \w+ returned)"
)
_GOMEGA_WAIT = regex(
    r"(?m)(?P<waited>(?:Timed out|Failed) after [\d.]+s\.\s)(?P<said>(?:.*\n){0,4}?)"
    r"(?P<check>Expected\b|Unexpected error:|The function passed to \w+ returned)"
)
_GOMEGA_ERROR = regex(r"(?m)^<.*>: ?\n?(?!\{)(.+)")
_EXPECT = regex(r"expect\((?:\w+|jest\.fn\(\))\)((?:\.(?:not|resolves|rejects))*\.to\w+)")
_EXPECTED = regex(r"(?m)^Expected(?: \w+)?: +(.+)")
_LITERAL = regex(r'\((?:true|false|null|undefined|"[A-Za-z ]{1,40}")\)')
_LOCATOR = regex(r"(?m)(?:^Locator: +|waiting for )((?:locator|getBy\w+)\(.*\))")
_BROWSER_WAIT = regex(r"\b(\w+\.\w+): Timeout (\d+ms) exceeded")
_HELPERS_WAIT = regex(
    r"passed to eventually|Condition not met within|ConditionTimeoutException|Condition never satisfied"
    r"|Timed out after [\d.]+s\.\s|RetryError\[|Call log:"
    r"|Error:\s+(?:Received unexpected error:\n)?context deadline exceeded\n(?:.*\n)?Messages:"
)
_JUJU_UNITS = regex(r"\bUnits? in error: ((?:[a-z][\w-]*/\d+(?:, )?)+)")
_JUJU_STATUS = regex(r"(?<![\w-])([a-z][\w-]*)/\d+ \[\w+\] (\w+):(.*?)(?= [\w-]+/\d+ \[|\n|$)")
_JUJU_APPLICATION = regex(r"waiting for model:\s+([a-z][\w-]*) \(([^()]*)\)")
_TUPLE = regex(r"""(\w*(?:Error|Exception)): \((['"])([A-Z].{9,200}?)[:. ]*\2, (.*)""")
_JSON_ERROR = regex(r'(\w*(?:Error|Exception)): \{"(?:error|message)": ?"((?:[^"\\]|\\.)+)')


def tool_statement(text: str) -> str:
    """A marked title, or nothing for words of no known tool. The lines of `text` have no indentation."""
    tools = (_scalatest, _kafka, _awaitility, _testify, _gomega, _jest_or_playwright, _assertj)
    return next(filter(None, (read(text) for read in tools)), "")


def exception_statement(lines: list[str], at: int) -> str:
    """The exception in `lines[at]`, or the one whose message that line continues."""
    return next(filter(None, map(_exception, reversed(lines[max(0, at - 3) : at + 1]))), "")


def retried_statement(lines: list[str]) -> str:
    """tenacity's error says nothing, but the exception that it was raised from does."""
    if not any("RetryError[" in line for line in lines):
        return ""
    causes = (_exception(line) for line in lines if "RetryError" not in line and _EXCEPTION.match(line))
    return _joined("Retries ran out", next(causes, ""))


def is_helpers_wait(text: str) -> bool:
    """Whether a test gave up polling or said what it was waiting for, whatever the last attempt said."""
    return bool(_HELPERS_WAIT.search(text))


def library_error(error: str) -> str:
    """A marked title for errors whose point is not in the sentence that a rule matches."""
    if " in error: " in error and (units := _JUJU_UNITS.search(error)):
        applications = {unit.partition("/")[0] for unit in units[1].split(", ")}
        return f"Unit in error: {', '.join(sorted(filter(None, applications)))}"
    if "waiting for model" in error and (units_awaited := _JUJU_STATUS.findall(error)):
        application, status, detail = min(units_awaited, key=lambda unit: (unit[1] == "active", unit))
        said = unmarked(detail).strip()
        state = aside(f", {status}") + aside(said and f": {said}")
        return f"{application}: Timed out waiting for model{state}"
    if "waiting for model" in error and (short := _JUJU_APPLICATION.search(error)):
        return f"{short[1]}: Timed out waiting for model{aside(', ' + unmarked(short[2]))}"
    if ": (" in error and (arguments := _TUPLE.search(error, 0, 600)):
        return f"{arguments[1]}: {_words(arguments[3])}{aside(f' ({unmarked(arguments[4])}')}"
    if ': {"' in error and (body := _JSON_ERROR.search(error, 0, 600)):
        return f"{body[1]}: {generalise(body[2])}"
    return ""


def has_message(text: str) -> bool:
    """Whether a Go check is known by its author's words. testify's is known by its trace."""
    gomega = _GOMEGA_WAIT.search(text) or _GOMEGA.search(text)
    if gomega:
        return bool(_gomega_message(gomega))
    return "Error Trace:" not in text


def _testify(text: str) -> str:
    if not (check := _TESTIFY.search(text)):
        return ""
    said = check[1]
    if said.startswith("Received unexpected error"):
        said = text[check.end() :].lstrip().partition("\n")[0]
    message = _TESTIFY_MESSAGE.search(text, check.end())
    return _joined(_words(message[1]) if message else "", _words(said))


def _scalatest(text: str) -> str:
    wait = _SCALATEST.search(text)
    return _joined("eventually timed out", _check(wait[1] or "")) if wait else ""


def _kafka(text: str) -> str:
    if not (wait := _KAFKA.search(text)):
        return ""
    return _joined(_words(wait[2].partition("==>")[0]), f"condition not met within {blank(f'{wait[1]} ms')}")


def _awaitility(text: str) -> str:
    if "ondition" not in text or not (wait := _AWAITILITY.search(text)):
        return ""
    if wait["alias"]:
        return _joined(_words(wait["alias"]), "condition not met in time")
    said = _check(wait["rest"].removeprefix("was not fulfilled").replace("\n", " "))
    # Without a stack trace, the class is all that tells one wait from another.
    owner = "" if "\nat " in text else f" in {wait['owner']}"
    return _joined(f"Condition{owner} not met in time", said)


def _gomega(text: str) -> str:
    if not (match := _GOMEGA_WAIT.search(text) or _GOMEGA.search(text)):
        return ""
    rest = text[match.start("check") :]
    if rest.startswith("Expected") and not rest.startswith("Expected success"):
        matcher = _MATCHER.search(rest)
        check = f"expected {_wanted(matcher)}" if matcher else _words(rest)
    else:
        error = _GOMEGA_ERROR.search(rest)
        check = _words(error[1] if error else rest.partition("\n")[2])
    return _joined(_gomega_message(match), _words(match["waited"] or ""), check)


def _wanted(matcher: re.Match[str]) -> str:
    takes_a_value = matcher[2] and not matcher[1].endswith(("true", "false", "nil", "empty"))
    return matcher[1] + aside(f" {matcher[2]}" if takes_a_value else "")


def _gomega_message(match: re.Match[str]) -> str:
    lines = [line for line in match["said"].splitlines() if not line.startswith("The function passed to")]
    return _words(lines[0]) if lines else ""


def _jest_or_playwright(text: str) -> str:
    locator = _LOCATOR.search(text)
    # A locator is the test's own code, but for the numbers in it.
    target = re.sub(r"\w*\d[\w-]*", lambda id_: blank(id_[0]), unmarked(locator[1])[:100]) if locator else ""
    if wait := _BROWSER_WAIT.search(text):
        return _joined(target, f"{wait[1]} timed out after {blank(wait[2])}")
    if not (check := _EXPECT.search(text)):
        return ""
    heading = _EXCEPTION.search(text, 0, check.start())
    message = _words(heading[2] or "") if heading and heading.end() < check.start() else ""
    expected = _EXPECTED.search(text, check.end())
    value = f"({expected[1]})" if expected and expected[1] not in check[1].lower() else ""
    value = value if _LITERAL.fullmatch(value) else aside(value)
    return _joined(message, f"expect({target or 'received'}){check[1]}{value}")


def _assertj(text: str) -> str:
    if not (check := _ASSERTJ.search(text)):
        return ""
    matcher = _MATCHER.search(check[3])
    if matcher:
        return _joined(_words(check[1] or ""), f"{_words(check[2])} {_wanted(matcher)}")
    said = check[2]
    if check[2].startswith("expected: "):
        actual = check[3].split("\n")[1].partition(": ")[2]
        said = f"expected: <{check[2].partition(': ')[2]}> but was: <{actual}>"
    return _joined(_words(check[1] or ""), _words(said))


def _exception(line: str) -> str:
    match = _EXCEPTION.match(line)
    if not match:
        said = line.removeprefix("E ").strip()
        return _check(said) if said.startswith("assert ") or "==>" in said or "expected:<" in said else ""
    name, said = match[1], match[2] or ""
    if inner := _INNER_EXCEPTION.match(said):
        name, said = inner[0][:-2].rpartition(".")[2], said[inner.end() :]
    if _CHECK_CLASS.fullmatch(name):
        return _check(said) or name
    return _joined(name, generalise(first_sentence(said)))


def _check(said: str) -> str:
    """A comparison, with the message that JUnit puts before it or unittest after it."""
    if junit := _JUNIT.match(said):
        return _joined(_words(junit[1]), _words(junit[2] or junit[3] or ""))
    if unittest := _UNITTEST.match(said):
        return _joined(_words(unittest[2]), _words(unittest[1]))
    return _words(said)


def _words(said: str) -> str:
    return authors_words(said.strip().partition("\n")[0])


def _joined(*parts: str) -> str:
    return ": ".join(part for part in parts if plain(part))
