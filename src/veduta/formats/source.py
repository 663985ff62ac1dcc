"""The file being read: its bytes, the files it refers to, and what there is to say about it."""

from copy import copy
from pathlib import Path

from veduta.errors import ModelError, VedutaError, warn
from veduta.formats.expansion import Expansion
from veduta.formats.references import References
from veduta.scene.textures import Texture

CUT_SHORT = "the file is cut short or damaged; export or download it again"
TOO_FEW_CORNERS = "faces with fewer than 3 corners are left out"
PADDING = b"\0\x1a \t\r\n"  # what editors, C programs and transfers leave at a file's end; 0x1A is Ctrl-Z
LFS_POINTER = b"version https://git-lfs"
LFS_ADVICE = "a Git LFS pointer; run `git lfs pull` to fetch the real file"


class Source:
    """What a reader is given. Faults become one-line errors; lesser losses add up to one warning."""

    def __init__(self, name: str, data: bytes, references: References, *, lights: bool) -> None:
        self.name = name
        self.data = data
        self.references = references
        self.lights = lights
        self.metres_per_unit = 1.0  # for readers to set, since a robot's meshes are scaled by it
        self.expansion = Expansion()
        self._label = ""  # before the remarks about a file that another one uses
        self._textures: dict[object, Texture | None] = {}
        # Dictionaries serve as sets that keep their order.
        self._missing: dict[str, None] = {}
        self._notes: dict[str, None] = {}
        self._omitted: dict[str, None] = {}

    def error(self, place: str, cause: str) -> ModelError:
        """The error to raise for a fault at `place`, such as "line 12"."""
        return ModelError(_one_line(f"{self.name}, {place}: {cause}"))

    def reserve(self, place: str, size: int) -> None:
        """Call before allocating `size` bytes for data that is compressed or reused."""
        if cause := self.expansion.add(size):
            raise self.error(place, cause)

    def inside(self, name: str, data: bytes = b"") -> "Source":
        """Something that this file holds. They share their limits and their warning."""
        inner = copy(self)
        inner.name, inner.data = f"{self.name}, {name[:200]}", data
        return inner

    def other(self, path: Path, data: bytes) -> "Source":
        """Another model that this one uses, such as a robot's mesh. It may read only where this one may."""
        inner = copy(self)
        inner.name, inner.data, inner.references = str(path), data, self.references.starting_at(path)
        inner.lights, inner._label = False, f"in {path.name}, "
        return inner

    def note(self, remark: str) -> None:
        """Record something that was skipped or replaced."""
        self._notes[self._label + remark] = None

    def ignore(self, surplus: bytes) -> None:
        """Record that something follows the end of the model, unless it is only padding."""
        if surplus.strip(PADDING):
            self.note(f"{len(surplus):,} bytes after the end of the model are ignored")

    def omit(self, feature: str) -> None:
        """Record a feature of the file that Veduta does not draw."""
        self._omitted[feature] = None

    def report(self) -> None:
        """Issue the warning, if anything was recorded."""
        remarks = list(self._notes)
        if self._missing:
            remarks.insert(0, f"cannot find {', '.join(map(repr, self._missing))} ({self.references.advice})")
        if self._omitted:
            remarks.append(f"drawn without unsupported features: {', '.join(self._omitted)}")
        if remarks:
            warn(_one_line(f"{self.name}: {'; '.join(remarks)}"))

    def find(self, reference: str, beside: Path | None = None) -> Path | None:
        """Locate a file that the model can do without, and record it if it is missing."""
        path = self.references.find(reference, beside)
        if path is None:
            self._missing[reference] = None
        return path

    def texture(
        self,
        image: Path | bytes | None,
        name: str,
        wrap: tuple[str, str] = ("repeat", "repeat"),
        filter: str = "anisotropic",
    ) -> Texture | None:
        """The texture of an image, made once; None if the image is missing or damaged."""
        key = (image, wrap, filter)
        if image is not None and key not in self._textures:
            try:
                self._textures[key] = Texture(image, wrap=wrap, filter=filter, name=name)
            except VedutaError as error:
                self._textures[key] = None
                cause = f"it is {LFS_ADVICE}" if _is_lfs_pointer(image) else error
                self.note(f"the texture {name!r} is left out ({cause})")
        return self._textures.get(key)


def _is_lfs_pointer(image: Path | bytes) -> bool:
    try:
        return (image.read_bytes() if isinstance(image, Path) else image).startswith(LFS_POINTER)
    except OSError:
        return False


def _one_line(message: str) -> str:
    """Escape line breaks and terminal codes, which may come from the file."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in message)
