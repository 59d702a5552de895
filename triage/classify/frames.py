"""Finds where in the project's own code a test failed: the function, and never the line."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise, takewhile

from triage.classify.patterns import regex

# Helpers that any check or wait goes through, so that only their caller tells failures apart.
_GENERAL_HELPER = regex(
    r"(?i)_?(?:a?wait_?(?:for|until)?_?(?:condition|true|predicate)?|until|poll_?(?:until)?|eventually\w*|fail"
    r"|retry(?:_?(?:on|until|with)\w*)?|with_?(?:retry|retries|timeout)|wrapper|wrapped|fail_?after"
    r"|assert_?(?:true|false|equals?|that|eventually)?|check_?(?:state|argument|not_?null))"
)

_JVM_FRAME = regex(r"at (?:\S*/)?([\w$.]+)\.([^.(]+)\((?:[\w$]+\.\w+(?::\d+)?|Unknown Source)\)")
_JVM_LIBRARY = regex(
    r"(?:javax?|jakarta|jdk|sun|scala|kotlinx?|groovy|junit|sbt|munit|spock|cats|zio|akka|reactor|okhttp3|okio)\."
    r"|org\.(?:junit|opentest4j|testng|scalatest|scalactic|scalacheck|specs2|assertj|hamcrest|awaitility|mockito"
    r"|spockframework|codehaus|gradle|springframework|testcontainers|openqa|hibernate|eclipse\.jetty"
    r"|apache\.(?:maven|commons|groovy|http|hc|pekko))\."
    r"|com\.(?:sun|jayway|fasterxml|intellij|google\.(?:common|gson|protobuf))\.|io\.(?:kotest|netty|restassured)\."
    r"|.*(?:Test(?:ing)?Utils?|\.Assert(?:ions)?|\$\$Lambda|\$Proxy\d+)(?:\$.*)?$"
)
# What compilers add to the name of the function in which a lambda was written.
_SYNTHETIC = regex(
    r"lambda|anonfun|adapted|apply|mc[A-Z]+|sp|new|null|<init>|invoke(?:Suspend)?|\d*|_closure\d+"
)

_PYTHON_FRAME = regex(r'File "([^"]+)", line \d+, in (\S+)|(\S+\.py):\d+:(?: in (\S+)| \w+)?$')
_PYTHON_FUNCTION = regex(r"(?:> +)?(?:async )?def (\w+)\(")
_PYTHON_LIBRARY = regex(r"(?:site|dist)-packages|[/\\][Ll]ib(?:64)?[/\\](?:python|unittest|asyncio)|^<")
_NEXT_TRACEBACK = ("The above exception was", "During handling of the above")

_JS_FRAME = regex(
    r"(?:at|❯) (?:async )?(?:(?:new )?(\S+)(?: \[as \w+\])? \(?)?"
    r"(\S+\.[cm]?[jt]sx?)(?:\?\S*?)?:\d+:\d+\)?(?: \{)?$"
)
_JS_LIBRARY = regex(r"node_modules|^(?:node:|internal/)|__cypress")
# Jest names a frame after the matcher that was called there.
_JS_NAMELESS = regex(r"<anonymous>|to[A-Z]\w*|_?callee\d*\$?|_onTimeout|fn|test|it|")

_GO_FUNCTION = regex(
    r"(\S*/)?([\w.%-]+?\.(?:\(\*?\w+(?:\[\.\.\.\])?\)\.)?\w+)[\w.\[\]]*\((?:0x|\{|\.\.\.|\))"
)
_GO_RUNTIME = ("runtime.", "testing.", "reflect.", "debug.")
_GO_LIBRARY = regex(r"/pkg/mod/|/vendor/|@v\d|/(?:go[\d.-]*|x64|libexec|golang)/src/(?![\w-]+\.\w+/)|GOROOT")
_GO_FILE = regex(r"(?:Error Trace:\s*|(?:\[FAILED\] )?[Ii]n \[\w+\] (?:at:|-) )?(\S+\.go):\d+(?::| @|$)")

_TEST_NAME = regex(
    r"(?:Test:|=== (?:RUN|NAME|CONT)|--- FAIL:)\s+(Test\w*(?:/Test\w+)?)|● (.+)|- (.+) \*\*\* FAILED \*\*\*"
    r"|(?:\d+\) )?(?:\[[\w -]+\] › )?\S+:\d+:\d+ › (.+?)[ ─]*$|\[(?:It|FAIL)\] ([^\[]+)"
)


def own_frame(lines: list[str], at: int, root_cause: bool) -> str:
    """The innermost function of the project's own, for the error in `lines[at]`. Empty with no stack trace.

    With `root_cause`, the last of a chain of JVM exceptions counts and not the first.
    """
    return _jvm_frame(lines, at, root_cause) or _python_frame(lines) or _javascript_frame(lines, at)


def go_file(lines: list[str], at: int, is_specific: bool) -> str:
    """Go's checks name no function, so the test stands for it. In a helper or if `is_specific`, the file."""
    above = lines[at::-1]
    trace = next((at - back for back, line in enumerate(above[:30]) if line.startswith("Error Trace:")), None)
    if trace is not None:  # testify lists the callers too
        places = list(takewhile(bool, map(_GO_FILE.match, lines[trace:])))
    else:  # Ginkgo gives the place after the message, and Go itself before
        below = (line for line in lines[at:] if line.startswith("In ["))
        places = list(islice(filter(None, map(_GO_FILE.match, (*below, *above))), 1))
    files = [place[1] for place in places if place]
    if not files:
        return ""
    files = [file for file in files if not _GO_LIBRARY.search(file)] or files
    test = "" if is_specific or len(files) > 1 else _test_name(lines, at)
    return test or _file_name(files[0])


def panicking_function(log: str) -> str:
    """The innermost Go function of the project's own, or failing that the innermost outside the runtime."""
    start = log.find(" [running]:")
    stack = log[start : start + 8000].partition("\n\ngoroutine ")[0] if start >= 0 else ""
    lines = [line[:300].strip(" \t│") for line in stack.splitlines()]
    frames = [
        (bool(_GO_LIBRARY.search(file)), match[2])
        for line, file in pairwise([*lines, ""])
        if (match := _GO_FUNCTION.match(line)) and not match[2].startswith(_GO_RUNTIME)
    ]
    return min(frames, key=lambda frame: frame[0], default=(False, ""))[1]


def _jvm_frame(lines: list[str], at: int, root_cause: bool) -> str:
    found, wanted = "", True
    for line in lines[at:]:
        if line.startswith("Suppressed:") and found:
            break
        if line.startswith(("Caused by", "Cause:")):
            wanted = root_cause or not found
        elif wanted and (frame := _JVM_FRAME.match(line)) and not _JVM_LIBRARY.match(frame[1]):
            owner, *inner = frame[1].rpartition(".")[2].split("$")
            names = [name for name in (*inner, *frame[2].split("$")) if not _SYNTHETIC.fullmatch(name)]
            if not (names and _GENERAL_HELPER.fullmatch(names[-1])):
                found = f"{owner}.{names[-1]}" if names else _in_test(owner, lines, at)
                wanted = False
    return found


def _python_frame(lines: list[str]) -> str:
    for traceback in _tracebacks(lines):
        found = defined = ""
        for line in traceback:
            if frame := _PYTHON_FRAME.match(line):
                path, function = frame[1] or frame[3], frame[2] or frame[4] or defined
                is_own = not (_PYTHON_LIBRARY.search(path) or _GENERAL_HELPER.fullmatch(function))
                if is_own and (not function.startswith("<") or not found):
                    found = f"{_file_name(path).removesuffix('.py')}.{function}".rstrip(".")
                defined = ""
            elif line.startswith("_ _ _"):
                defined = ""
            elif not defined and (definition := _PYTHON_FUNCTION.match(line)):
                defined = definition[1]  # pytest prints a function's source, and then its place
        # A task is cancelled wherever it happens to be.
        if found and not any(line.endswith("CancelledError") for line in traceback):
            return found
    return ""


def _tracebacks(lines: list[str]) -> Iterator[list[str]]:
    starts = [index for index, line in enumerate(lines) if line.startswith(_NEXT_TRACEBACK)]
    return (lines[start:end] for start, end in pairwise([0, *starts, len(lines)]))


def _javascript_frame(lines: list[str], at: int) -> str:
    for line in lines[at:]:
        if (frame := _JS_FRAME.match(line)) and not _JS_LIBRARY.search(frame[2]):
            function, file = (frame[1] or "").rpartition(".")[2], _file_name(frame[2])
            if _JS_NAMELESS.fullmatch(function):
                return _in_test(file, lines, at)
            if not _GENERAL_HELPER.fullmatch(function):
                return f"{function} in {file}"
    return ""


def _in_test(place: str, lines: list[str], at: int) -> str:
    """A test's body is a function with no name, so the test's own name stands for it."""
    is_test = any(word in place.lower() for word in ("test", "spec", "suite"))
    name = _test_name(lines, at) if is_test else ""
    return f"{place} › {name[-60:]}" if name else place


def _test_name(lines: list[str], at: int) -> str:
    below = (line for line in lines[at:] if line.startswith(("Test:", "--- FAIL:")))
    names = filter(None, map(_TEST_NAME.match, (*islice(below, 1), *reversed(lines[:at]))))
    return next((re.sub(r"\d{3,}", "N", name[name.lastindex or 0].strip()) for name in names), "")


def _file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]
