"""Parse one XML part of a DOCX or HWPX file."""

from lxml import etree

from nightchart.text.documents.errors import DocumentExtractionError

_PARSER = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)


def parse_xml(part: bytes) -> etree._Element:
    """Parse `part` strictly, since a recovering parser would return partial text with no error."""
    try:
        root = etree.fromstring(part, _PARSER)
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
            raise MemoryError from None
        raise DocumentExtractionError(
            "too_complex" if error.code == etree.ErrorTypes.ERR_RESOURCE_LIMIT else "damaged"
        ) from None
    if root.getroottree().docinfo.doctype:  # No word processor writes a DOCTYPE.
        raise DocumentExtractionError("damaged")
    return root
