"""Safe parsing of XML, and names without their namespaces."""

from pathlib import Path
from typing import TypeAlias

from lxml import etree

from qe_tf.core.errors import DataError
from qe_tf.inputs.lines import check_size

Element: TypeAlias = etree._Element
MAX_XML_BYTES = 250 * 2**20


def parse(path: Path) -> Element:
    """The file's root. Never reads another file or the network, and never expands an entity."""
    check_size(path, path.stat().st_size, MAX_XML_BYTES)
    if path.suffix.lower() == ".mqxlz":
        raise DataError(f"{path} is a zip archive; unpack it and give the .mqxliff inside")
    # Large text nodes are allowed: Trados embeds the original document in one.
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, load_dtd=False, huge_tree=True
    )
    try:
        with path.open("rb") as file:
            tree = etree.parse(file, parser)
    except etree.XMLSyntaxError as error:
        raise DataError(
            f"{path}, line {error.lineno}: not well-formed XML ({error.msg})"
        ) from error
    declared = tree.docinfo.internalDTD
    declares_entities = declared is not None and declared.entities()
    if declares_entities or next(tree.iter(etree.Entity), None) is not None:
        raise DataError(f"{path} uses XML entities of its own, which are not read")
    return tree.getroot()


def is_export(path: Path) -> bool:
    """Whether an XML file begins as XLIFF or TMX does. It is read as safely as `parse` reads."""
    with path.open("rb") as file:
        starts = etree.iterparse(file, ("start",), resolve_entities=False, no_network=True)
        try:
            return local_name(next(starts)[1]) in ("xliff", "tmx")
        except etree.XMLSyntaxError:
            return False


def local_name(element: Element) -> str:
    """The element's name without its namespace; "" for a comment or processing instruction."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attributes(element: Element | None) -> dict[str, str]:
    """An element's attributes by their names without namespaces; none for a missing element."""
    items = () if element is None else element.items()
    return {name.rpartition("}")[2]: value for name, value in items}


def child(element: Element | None, name: str) -> Element | None:
    """The first child of that name, in any namespace."""
    return None if element is None else next(element.iterchildren(f"{{*}}{name}"), None)


def first(root: Element, name: str) -> Element | None:
    """The first element of that name at any depth, in any namespace."""
    return next(root.iter(f"{{*}}{name}"), None)
