"""Reads whether a log says that clean-up failed, and which resources it could not remove."""

from triage.classify.facts import resource_type
from triage.classify.linear import as_bytes, linear
from triage.classify.patterns import regex

_MOST_RESOURCES = 10
_REACH = 10_000
_LEAK = linear(
    r"(?i)dangling resources|resources? (?:may|might|could) (?:still exist|(?:be|have been) "
    r"(?:left|leaked|orphaned))"
    r"|(?:leaked|orphaned) resources|check(?:ing)? ?destroy failed|\[destroy [^\]\n]*\]' unsuccessful"
    r"|\bDELETE_FAILED\b|still exists after (?:destroy|delet)"
)
_ERROR_START = regex(r"(?<!Original )\bError: |\n[\s│]{0,40}\* ")
_KIND = r"((?:[A-Z][A-Za-z\d]{0,30} ){0,6}[A-Z][A-Za-z\d]{1,30})\b"
_NOT_REMOVED = regex(
    rf"\b(?i:deleting|destroying(?! resource!)|removing|deletion of|(?:to|not) (?:delete|destroy))\b"
    rf"(?: {_KIND})?"
    rf"|\b{_KIND}(?: \([^)]{{0,200}}\)| \S{{1,200}})? (?:still exists|to be deleted|delet(?:e|ion):)"
    r"|still exists|\(destroy\)"
)
_EDITED = regex(rf"reading or editing {_KIND}")
_GONE = regex(r"(?i)not ?found|does not exist|\bNoSuch")
_STACK_RESOURCE = regex(r"DELETE_FAILED[\s|]{1,40}(\w+::\w+::\w+)|(\w+::\w+::\w+)[\s|]{1,40}DELETE_FAILED")
_STACK_LIST = regex(r"failed to delete: \[([\w, ]{1,500})\]")


def leak_facts(log: str) -> dict[str, bool | list[str]]:
    said = _LEAK.search(as_bytes(log))
    if not said:
        return {}
    before, after = log[max(0, said.start() - _REACH) : said.start()], log[said.start() :][:_REACH]
    near = before + after
    kinds = [first or second for first, second in _STACK_RESOURCE.findall(near)]
    kinds = kinds or [name.strip() for names in _STACK_LIST.findall(near) for name in names.split(",")]
    kinds += (_kind(error) for error in _ERROR_START.split(near) if _NOT_REMOVED.search(error))
    if said[0].lower() == b"dangling resources":  # every error below these words is the clean-up's
        kinds += map(_kind, _ERROR_START.split(after)[1:])
    leaked = list(dict.fromkeys(filter(None, kinds)))[:_MOST_RESOURCES]
    return {"leak": True, "leaked": leaked} if leaked else {"leak": True}


def _kind(error: str) -> str:
    """The kind of resource that one error is about. Empty if it names none, or that one is gone."""
    error = error.partition("State:")[0].lstrip()  # a dump of the whole state may follow
    if _GONE.search(error):
        return ""
    in_words = (failure[1] or failure[2] for failure in _NOT_REMOVED.finditer(error))
    edited = _EDITED.search(error)
    return resource_type(error) or next(filter(None, in_words), edited[1] if edited else "")
