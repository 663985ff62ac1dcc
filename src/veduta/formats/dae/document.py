"""A COLLADA file's tags, and the links between them."""

from urllib.parse import unquote

from veduta.formats.markup import Tag, parse
from veduta.formats.source import Source


class Document:
    """Finds tags by kind and id, since exporters give one id to a node, its geometry and its material alike."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.root = parse(source, "COLLADA")
        self._tags = {(tag.name, tag.attributes["id"]): tag for tag in self.root.walk() if "id" in tag.attributes}

    def find(self, link: str, *kinds: str) -> Tag | None:
        """The tag that an id or a link such as "#id" means."""
        name = link.strip().removeprefix("#")
        keys = ((kind, spelling) for kind in kinds for spelling in (name, unquote(name)))
        return next((self._tags[key] for key in keys if key in self._tags), None)

    def follow(self, tag: Tag, attribute: str, *kinds: str) -> Tag:
        """The target of a link that the model cannot do without."""
        link = tag.get(attribute)
        if found := self.find(link, *kinds):
            return found
        cure = "; links to other files are not followed, so export one whole file" if link.find("#") > 0 else ""
        raise tag.error(f"there is no <{kinds[0]}> {link[:100]!r}{cure}")
