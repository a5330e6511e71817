"""The words of a post that a service keeps as HTML."""

import re
from html.parser import HTMLParser

_BLOCKS = {"p", "br", "li", "blockquote", "pre"}
# A server adds this line to a post that quotes another. Any other words in that place are the author's.
_QUOTE_LINK = re.compile(r"(RE|RT|QT): ?https?://\S+")


def plain_text(html: str) -> str:
    """Inline tags leave no gap: links and mentions are split over several, and so might an insult be."""
    reader = _TextReader()
    reader.feed(html)
    reader.close()
    lines = filter(None, map(str.strip, "".join(reader.pieces).split("\n")))
    quotes = "quote-inline" in html
    return "\n".join(line for line in lines if not (quotes and _QUOTE_LINK.fullmatch(line)))


class _TextReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []

    def handle_data(self, data: str) -> None:
        self.pieces.append(data)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag in _BLOCKS:
            self.pieces.append("\n")
