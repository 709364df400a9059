"""Public data sets by name. Each has a manifest in `recipes/`, with a `[recipe]` table on top."""

import tomllib
from importlib import resources
from pathlib import Path
from typing import Any, Literal

import msgspec

from hinkit.errors import InputError
from hinkit.ingest.manifest.spec import Origin
from hinkit.ingest.recipes.amazon import describe_amazon
from hinkit.ingest.recipes.download import fetch
from hinkit.ingest.recipes.pgpr import pgpr_frames
from hinkit.ingest.recipes.recbole import describe_recbole
from hinkit.ingest.recipes.s3rec import s3rec_frames
from hinkit.runtime.progress import log

_FOLDER = resources.files("hinkit.ingest.recipes")
RECIPES = sorted(file.name[:-5] for file in _FOLDER.iterdir() if file.name.endswith(".toml"))


class _About(msgspec.Struct):
    # A pattern for a file that the set's folder holds.
    marker: str
    # The usual names of that folder, by which to find it in its parent.
    folders: list[str]
    credit: str
    terms: str
    download: str | None = None
    # Where people get a set that has no download of its own.
    home: str | None = None
    # What reads a set that is kept in something other than tables.
    reader: Literal["amazon", "pgpr", "recbole", "s3rec"] | None = None


def read_recipe(name: str) -> dict[str, Any]:
    """A recipe that `extends` another adds its nodes and relations to the other's."""
    content = tomllib.loads((_FOLDER / f"{name}.toml").read_text("utf-8"))
    if "extends" not in content["recipe"]:
        return content
    base = read_recipe(content["recipe"]["extends"])
    joined = {part: base[part] | content[part] for part in ("nodes", "relations")}
    return base | content | joined | {"recipe": base["recipe"]}


def recipe_origin(name: str, given: Path | None) -> Origin:
    content = read_recipe(name)
    about = msgspec.convert(content.pop("recipe"), _About)
    notes = [f"Credit: {about.credit}", f"Terms: {about.terms}"]
    if given is None:
        if about.download is None:
            raise InputError(
                f"The recipe {name!r} has no download. Get the files from {about.home}, and name "
                "their folder with --from."
            )
        given = fetch(about.download, lambda: log.info("\n".join(notes)))
    folder, frames = _find_folder(name, given, about), {}
    if about.reader == "pgpr":
        frames = pgpr_frames(folder)
    elif about.reader == "s3rec":
        frames = s3rec_frames(folder / about.marker)
    elif about.reader == "amazon":
        frames, read = describe_amazon(folder, content)
        notes.append(read)
    elif about.reader == "recbole":
        content, frames, choices = describe_recbole(folder)
        notes += choices
    return Origin(f"the recipe {name}", content, folder, frames, is_recipe=True, notes=tuple(notes))


def _find_folder(name: str, given: Path, about: _About) -> Path:
    if not given.is_dir():
        raise InputError(f"{str(given)!r} is no folder. Unpack the data set, and name its folder.")
    if any(given.glob(about.marker)):
        return given
    holders = {
        file.parent for depth in ("*", "*/*") for file in given.glob(f"{depth}/{about.marker}")
    }
    named = {folder for folder in holders if folder.name.casefold() in about.folders}
    found = sorted(named or holders)
    if len(found) == 1:
        return found[0]
    problem = (
        f"holds several sets, such as {str(found[0])!r}" if found else f"has no {about.marker}"
    )
    raise InputError(f"{str(given)!r} {problem}. Name the folder of the data for {name!r}.")
