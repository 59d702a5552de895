"""Tells a log line's decoration from its words, and says what kind of line it is."""

import re
from functools import lru_cache

from triage.classify.patterns import regex

_LONGEST_REMEMBERED = 300
_COLOUR_CODE = regex(r"(?:\x1b|␛|\\u001b|\\x1b|\\033|#x1B|\ufffd)\[[0-9;?]{0,20}[A-Za-z]|\[[0-9;]{1,8}m")

_CLOCK = r"\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?"
_STAMP = rf"(?:\d{{2,4}}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{{2}} [ \d]?\d )?{_CLOCK}"
_MARGIN = r"[ \t│|╷┃\ufeff\xa0]*+"
_PREFIXES = (
    rf"\[?{_STAMP}\]?:?",
    rf"[IWEF]\d{{4}} {_CLOCK}\]",  # Prow
    r"Step #\d+(?: - \"[^\"]*+\")?:",  # Cloud Build
    r"level=(?:error|fatal)(?: msg=|$)",
    r"\[(?:info|error)\]",  # sbt prints results at these levels
    r"##\[error\]",
    r"(?:=== [A-Z]++ ++\S++|--- FAIL: \S++ \([\d.]+s\)|--+ Stdout: -++)(?= ++\S)",  # a log pasted as one line
    rf"Test\S++ {_STAMP} \w+\.go:\d+:",  # Terratest
    r"Test\w[^\s:]*+:(?= \w+\.go:\d)",
)
_GO_SOURCE = r"(?:[\w./-]++(?<=\.go):\d+(?::\d+)?: )"
_STEP = r"Step \d+(?:/\d+)?,? "
_LOGGER = r"(?:\[[^\]]{1,60}\] |\d+ |time=\S+ )?"

# The first kind that fits wins.
_KINDS = {
    "blank": (r"$",),
    "frame": (
        r"(?:from |[A-Z]:)?[\w/\\.@!+~-]++:\d+(?: \+0x\w+|:in [`'][^']*+'|: in \S+|:)?\s*$",
        r"at (?:(?:async |new )?[\w$.<>/@\[\]-]++ ?\(|\S+:\d+\)?$)",
        r"goroutine \d+ .*\]:|created by \S+\.|\[signal |\.\.\. \d+ (?:more|common)",
        r"[\w./@%-]++(?:\(\*?[\w\[\].]+\)[\w.]++)?\((?:0x[0-9a-f]++|[{}\s,?.])*+\)$",
        r"Traceback \(most|Error Trace:|Test:\s|FailNow|[\^~]++$",
    ),
    "progress": (
        r"[\w.\[\]\"-]++: (?:(?:Refreshing state|Still \w+|[A-Z][a-z]+ing)\.\.\.|\w+ complete after)",
        r"--+ Std(?:out|err): -+|-{20,}+$|TF_ACC=|==> Checking|running tests:|Test\S++ \([\dhms.]+\)$",
        r"STEP: ",  # Ginkgo
        r"(?:Initializing|Upgrading) (?:the backend|modules|provider plugins)\.\.\.\s*+$",  # terraform init
        r"- (?:Finding|Installing|Installed|Reusing previous version of|Using previously-installed) [\w ]*+/",
        r"(?:=++ )?\d++ (?:failed|passed|errors?)(?:, \d++ \w++)*+ in [\d.]++s",  # pytest's totals
    ),
    "address": (r"with (?:module\.|data\.|provider\[|[a-z0-9]+_\w+\.)\S*$|on \S+ line \d+",),
    "echo": (
        r"\d+: {1,40}(?:[\w\"-]+ +=|(?:resource|data|variable|provider|module|output) \"|\w+ \{)",
        r"(?:(?:in )?(?:resource|data|provider) )?(?:\"[\w-]++\" ?){1,2}[:{]$",  # the wrapped end of either
        r"├──|\(source code|\w++ ++= \"[^\"]*+\"$",
    ),
    # Says that an error follows, and nothing about it.
    "herald": (
        r"Error:(?:\s++Received unexpected error:)?\s*+$",
        r"FatalError\{Underlying: error while running command: exit status \d+;[ ╷]*$",
        rf"{_GO_SOURCE}?{_STEP}error: (?:Error running [\w -]+: exit status \d+|errors during apply:)\s*$",
        r"(?:Error: )?Error applying plan:$|\d+ error(?:s|\(s\))? occurred:$",
    ),
    "python_frame": (r"File \"[^\"]*+\", line \d+",),
    "title": (
        r"=== (?:RUN|PAUSE|CONT|NAME|FAIL)|--- (?:FAIL|PASS|SKIP)|╵",
        r"(?:FAIL|PASS|ok)(?:\s++\S++\s++[\d.]+s)?\s*$",
        r"\[(?:Fail|FAIL|It)\] |[●✕✓✔] (?!Test suite failed)|___+ .* ___+$",
        r"- .*\*\*\* FAILED \*\*\*(?: \([^()]*\))?$|\S++ > .* FAILED[\s|]*+$",
        r"should .* \[It\]\s*+$|\[(?:sig-[\w-]++|k8s\.io)\] (?:[^:\[]++|\[[^\]]*+\])*+$",  # Ginkgo
    ),
    "cleanup": (
        rf"{_GO_SOURCE}?Error (?:running post-test destroy|destroying resource!|retrieving state, there may)",
    ),
    "error": (
        r"Error:\s|panic: |fatal error: |\* [\w.\[\]-]++(?: \(\w+\))?: ",
        rf"{_GO_SOURCE}?{_STEP}(?:error|expected)",
    ),
    "exception": (
        r"error: |(?:Exception in thread \"[^\"]*+\" )?[\w.$]++(?:(?<=\wError)|(?<=Exception))(?::|$)",
    ),
    "pytest_error": (r"E(?: {3}|$)",),
    "pytest_source": (r"> {3}(?! *+(?:available fixtures|use 'pytest))",),
    # Belongs to the error above it.
    "detail": (r"Caused by|Messages: |status code: \d|ERROR CODE:",),
    # Unlike chatter, these two go on over many lines.
    "debug": (rf"{_LOGGER}(?:\[?(?:DEBUG|TRACE)\b|level=(?:debug|trace))",),
    "aside": (r"Warning: [A-Z]|--+ Captured \w+",),
    "chatter": (rf"{_GO_SOURCE}?{_LOGGER}(?:\[?(?:INFO|WARN|WARNING|DEBUG)\b|level=(?:info|warn))",),
    "entry": (_GO_SOURCE, r"FAIL\s++\S++ \[\w+ failed\]", rf"{_LOGGER}\[?(?:ERROR|FATAL|SEVERE|FAILED)\b"),
    "text": (r"",),
}
# Matches any line. The group that matched names its kind, and starts where its words do.
_LINE = regex(
    rf"{_MARGIN}(?:(?=[\d\[A-Z#l=-])(?:{'|'.join(_PREFIXES)}){_MARGIN})*+"
    rf"(?:{'|'.join('(?P<{}>{})'.format(kind, '|'.join(forms)) for kind, forms in _KINDS.items())})",
    re.ASCII,
)
_DUMPED = regex(r"[^A-Za-z]|[\w-]+: |HTTP/|[A-Z]+ /|\w+=|\S+$")
_RETRIED = regex(r"[Rr]etrying\b|will retry|[Ww]ill be retried|[Dd]ismissed an error as retryable")
_GAVE_UP = regex(r"(?:not|before|after|while|by|out|stop|stopped) retrying")


def read_line(line: str) -> tuple[str, str]:
    """A line's kind, and its words without their decoration."""
    return _read_short_line(line) if len(line) <= _LONGEST_REMEMBERED else _read_line(line)


def _read_line(line: str) -> tuple[str, str]:
    match = _LINE.match(line)
    assert match and match.lastgroup
    kind = match.lastgroup
    if kind in ("frame", "progress") and " Error: " in line:  # noise and error, run into one line
        return "error", line[line.index(" Error: ") :].strip()
    return kind, line[match.start(kind) :].rstrip()


# Most of a log is the same few frames and margins, over and over.
_read_short_line = lru_cache(maxsize=1024)(_read_line)


def without_colours(text: str) -> str:
    # A log that lost its escape characters still has the resets.
    return _COLOUR_CODE.sub("", text) if "\x1b" in text or "[0m" in text or "[39m" in text else text


def looks_dumped(line: str) -> bool:
    """Whether a line could be part of a request or response in a debug log."""
    return bool(_DUMPED.match(line))


def was_retried(line: str) -> bool:
    return "etr" in line and bool(_RETRIED.search(line)) and not _GAVE_UP.search(line)
