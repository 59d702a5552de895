"""Strips a log line of its decoration and says what kind of line it is."""

import re

_COLOUR_CODE = re.compile(r"(?:\x1b|␛|\\u001b|\\x1b|\\033|#x1B|\ufffd)\[[0-9;?]{0,20}[A-Za-z]|\[[0-9;]{1,8}m(?!\w*\])")

_CLOCK = r"\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?"
_STAMP = rf"(?:\d{{2,4}}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{{2}} [ \d]?\d )?{_CLOCK}"
_DECORATION = "|".join(
    (
        r"[\s│|╷┃\ufeff]++",
        rf"\[?{_STAMP}\]?:?",
        rf"[IWEF]\d{{4}} {_CLOCK}\]",  # Prow
        r"Step #\d+(?: - \"[^\"]*+\")?:",  # Cloud Build
        r"level=(?:error|fatal)(?: msg=|$)",
        r"\[(?:info|error)\]",  # sbt prints results at these levels
        r"##\[error\]",
        rf"Test\S++ {_STAMP} \w+\.go:\d+:",  # Terratest
        r"Test\w[^\s:]*+:(?= \w+\.go:\d)",
    )
)
_GO_SOURCE = r"(?:[\w.-]++(?<=\.go):\d+: )"
_LOGGER = r"(?:\[[^\]]{1,60}\] |\d+ |time=\S+ )?"

# The first kind that fits wins.
_KINDS = {
    "blank": r"$",
    "frame": "|".join(
        (
            r"at (?:async |new )?[\w$.<>/@\[\]-]++ ?\(|at \S+:\d+",
            r"(?:from )?(?:[A-Z]:)?[\w/\\.@!+~-]++:\d+(?: \+0x\w+|:in .*|: in \S+|:)?\s*$",
            r"goroutine \d+ .*\]:|created by \S|\[signal |\.\.\. \d+ (?:more|common)",
            r"[\w./@%-]++(?:\(\*?[\w\[\].]+\)[\w.]++)?\((?:[{}\s,?.]|0x[0-9a-f]++)*+\)$",
            r"Traceback \(most|Error Trace:|Test:\s|[\^~]+$|FailNow",
        )
    ),
    "progress": (
        r"[\w.\[\]\"-]++(?: \([\w ]+\))?: (?:Refreshing state|Still \w+|Creating|Modifying|Destroying|Reading)\.\.\."
        r"|[\w.\[\]\"-]++: \w+ complete after|-+ Std(?:out|err): -+|-{20,}$|TF_ACC=|==> Checking"
    ),
    "python_frame": r"File \"[^\"]*+\", line \d+",
    "address": r"with (?:module\.|data\.|provider\[|[a-z0-9]+_\w+\.)\S*,?$|on \S+ line \d+",
    "echo": r"\d+: {1,40}(?:[\w\"-]+ +=|(?:resource|data|variable|provider|module|output) \"|\w+ \{)|├─|\(source code",
    "title": "|".join(
        (
            r"=== (?:RUN|PAUSE|CONT|NAME|FAIL)|--- (?:FAIL|PASS|SKIP)|(?:FAIL|PASS|ok)(?:\s+\S+\s+[\d.]+s)?\s*$|╵",
            r"\[(?:Fail|FAIL|It)\] |[●✕✓✔] (?!Test suite failed)|_{3,} .* _{3,}$",
            r"- .*\*\*\* FAILED \*\*\*(?: \([^)]*\))?$|\S+ > .* FAILED[\s|]*$",
        )
    ),
    "cleanup": (
        rf"{_GO_SOURCE}?(?:Error (?:running post-test destroy|destroying resource!|retrieving state, there may))"
        r"|_* ?ERROR at teardown"
    ),
    "dump": rf"{_LOGGER}(?:\[(?:DEBUG|TRACE)\]|(?:DEBUG|TRACE)\b|level=(?:debug|trace))|Warning: [A-Z]|-+ Captured \w+",
    "chatter": (
        rf"{_GO_SOURCE}?{_LOGGER}(?:\[(?:INFO|WARN|WARNING|DEBUG)\]|(?:INFO|WARN|WARNING)\b|level=(?:info|warn))"
    ),
    "error": "|".join(
        (
            rf"{_GO_SOURCE}?(?:Step \d+(?:/\d+)?,? (?:error|expected))",
            r"(?:Error|error|panic|fatal error): |Error:\t|\* [\w.\[\]-]++(?: \(\w+\))?: ",
            r"(?:Exception in thread \"[^\"]*+\" )?[\w.$]++(?:(?<=\wError)|(?<=Exception))(?::|$)",
        )
    ),
    "pytest_error": r"E(?: {3}|$)",
    "pytest_source": r"> {3}",
    "cause": r"Caused by|Messages: ",
    "entry": rf"{_GO_SOURCE}|{_LOGGER}\[?(?:ERROR|FATAL|SEVERE|FAILED)\b",
}
_LINE = re.compile(
    rf"(?:{_DECORATION})*+(?:{'|'.join(f'(?P<{kind}>{pattern})' for kind, pattern in _KINDS.items())}|(?P<text>))"
)
_RETRIED = re.compile(r"[Rr]etrying\b|will retry|[Ww]ill be retried|[Dd]ismissed an error as retryable")
_GAVE_UP = re.compile(r"not retrying|(?:before|after|while|by|stop|stopped) retrying")


def without_colours(text: str) -> str:
    return _COLOUR_CODE.sub("", text) if "[" in text else text


def read_line(line: str) -> tuple[str, str]:
    """The line's kind (a key of `_KINDS`, or `text`) and its words."""
    match = _LINE.match(line)
    assert match and match.lastgroup  # `text` fits anything
    kind = match.lastgroup
    body = line[match.start(kind) :].rstrip()
    if kind in ("text", "entry") and "etr" in body and _RETRIED.search(body) and not _GAVE_UP.search(body):
        return "retry", body
    return kind, body
