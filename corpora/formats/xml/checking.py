"""Whether a file is XML that is safe to read. Nothing outside the file is ever opened."""

import re
from html.entities import html5
from pyexpat import ExpatError, ParserCreate

from lxml import etree

from corpora.formats.base import FormatError

MAX_DEPTH = 256  # libxml2's
MAX_ENTITY_LENGTH = 10_000
MAX_ENTITY_DEPTH = 10
# What all references to entities may add to a file, in characters, beyond its own size.
MAX_EXPANSION = 500_000

REFERENCE = re.compile(r"&([^;\s&<]+);")
_PREDEFINED = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "apos": "'"}
_NAMED_REFERENCE = re.compile(
    rb"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:]]>|\Z)|<\?.*?(?:\?>|\Z)|&([^#;\s&<]+);", re.S
)
_WRITE_OUT = "write out its text in the file"


class Entities:
    """The entities that a file declares itself, and the standard names that DTDs give letters."""

    def __init__(self) -> None:
        # None stands for an entity whose text is elsewhere.
        self.declared: dict[str, str | None] = {}
        self._texts = dict(_PREDEFINED)

    def unescape(self, text: str, depth: int = 0) -> str:
        if "&" not in text:
            return text
        return REFERENCE.sub(lambda match: self.text(match[1], depth), text)

    def text(self, name: str, depth: int = 0) -> str:
        if name not in self._texts:
            self._texts[name] = self._expanded(name, depth)
        return self._texts[name]

    def _expanded(self, name: str, depth: int) -> str:
        if name.startswith("#"):
            return chr(int(name[2:], 16) if name[1] == "x" else int(name[1:]))
        if name not in self.declared and f"{name};" in html5:
            return html5[f"{name};"]
        if name not in self.declared:
            raise FormatError(f"the entity &{name}; is not declared in this file; {_WRITE_OUT}")
        if (value := self.declared[name]) is None:
            cause = f"the entity &{name}; is in another file, which Tagsift never opens"
            raise FormatError(f"{cause}; {_WRITE_OUT}")
        if "<" in value:
            raise FormatError(f"the entity &{name}; holds markup; {_WRITE_OUT}")
        if depth >= MAX_ENTITY_DEPTH:
            raise FormatError(f"entities are nested more than {MAX_ENTITY_DEPTH} deep")
        inner = (len(self.text(match[1], depth + 1)) for match in REFERENCE.finditer(value))
        if len(REFERENCE.sub("", value)) + sum(inner) > MAX_ENTITY_LENGTH:
            cause = f"the entity &{name}; expands to more than {MAX_ENTITY_LENGTH:,} characters"
            raise FormatError(cause)
        return self.unescape(value)


class _Root(Exception):
    """Ends the parsing of the prolog."""


class _Nothing:
    """A parser's target that builds no tree."""

    def close(self) -> None:
        pass


def line_at(data: bytes, offset: int) -> int:
    return data.count(b"\n", 0, offset) + 1


def _prolog(data: bytes) -> tuple[int, Entities]:
    parser, entities = ParserCreate("utf-8"), Entities()

    def declare(name: str, is_parameter: bool, value: str | None, *where: str | None) -> None:
        if not is_parameter:
            entities.declared.setdefault(name, value)

    def stop(*element: object) -> None:
        raise _Root(parser.CurrentByteIndex)

    parser.EntityDeclHandler, parser.StartElementHandler = declare, stop
    try:
        # In blocks, since the parser copies what it is given.
        for start in range(0, len(data), 2**16):
            parser.Parse(data[start : start + 2**16])
    except _Root as root:
        return root.args[0], entities
    except ExpatError as error:
        _check_form(data)  # Its messages say more.
        raise FormatError(f"this is not well-formed XML: {error}", error.lineno) from None
    _check_form(data)
    raise FormatError("this is not well-formed XML: it has no elements")


def _check_entities(data: bytes, root: int, entities: Entities) -> None:
    added = 0
    for match in _NAMED_REFERENCE.finditer(data, root):
        if match[1]:
            name = match[1].decode(errors="replace")
            try:
                added += len(entities.text(name)) - len(match[0])
                if added > MAX_EXPANSION + len(data):
                    cause = f"entities expand to over {MAX_EXPANSION:,} characters more than"
                    raise FormatError(f"{cause} the file's own size")
            except FormatError as error:
                raise FormatError(error.cause, line_at(data, match.start())) from None
            except (ValueError, IndexError, OverflowError):
                cause = f"the entity &{name}; holds a wrong character reference"
                raise FormatError(cause, line_at(data, match.start())) from None


def _check_form(data: bytes) -> None:
    parser = etree.XMLParser(  # type: ignore[call-overload]
        target=_Nothing(), encoding="utf-8", resolve_entities=False, load_dtd=False, no_network=True
    )
    try:
        etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        first = next(iter(parser.error_log.filter_from_errors()), None)
        cause, line = (first.message.strip(), first.line) if first else (error.msg, error.lineno)
        if "Excessive depth" in cause:
            raise FormatError(f"elements are nested more than {MAX_DEPTH} deep", line) from None
        raise FormatError(f"this is not well-formed XML: {cause}", line) from None


def check(data: bytes) -> tuple[int, Entities]:
    """The offset of the root element, and the entities. The data is in UTF-8."""
    root, entities = _prolog(data)
    if b"<!DOCTYPE" in data[:root]:
        _check_entities(data, root, entities)
    _check_form(data)
    return root, entities
