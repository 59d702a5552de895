"""XML as small trees, one for each element of interest, so that a large file is never held whole."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from io import BufferedReader

from ingest.formats import xml_events
from ingest.formats.messages import MessageBuffer, join_messages

_MOST_CHILDREN = 1000


@dataclass(slots=True)
class XmlElement:
    tag: str  # in lower case, without its namespace prefix
    attributes: dict[str, str]
    buffer: MessageBuffer = field(default_factory=MessageBuffer)
    children: list["XmlElement"] = field(default_factory=list)

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "").strip()

    def find(self, *path: str) -> list["XmlElement"]:
        found = [self]
        for tag in path:
            found = [child for each in found for child in each.children if child.tag == tag]
        return found

    def text(self, *path: str) -> str:
        return join_messages(*(each.buffer.text() for each in self.find(*path)))


def read_elements(stream: BufferedReader, readers: Mapping[str, Callable[[XmlElement], None]]) -> None:
    """Calls a tag's reader as each such element ends. That element is then left out of its parent."""
    xml_events.parse(stream, _Builder(readers))


class _Builder:
    def __init__(self, readers: Mapping[str, Callable[[XmlElement], None]]) -> None:
        self._readers = readers
        self._open: list[XmlElement] = []
        self.is_complete = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        xml_events.check_depth(len(self._open))
        self._open.append(XmlElement(xml_events.local_name(tag), attributes))

    def text(self, piece: str) -> None:
        self._open[-1].buffer.add(piece)

    def end(self, tag: str) -> None:
        element = self._open.pop()
        self.is_complete = not self._open
        if reader := self._readers.get(element.tag):
            reader(element)
        elif any(each.tag in self._readers for each in self._open):
            siblings = self._open[-1].children
            siblings += [element] if len(siblings) < _MOST_CHILDREN else []
