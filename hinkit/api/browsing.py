"""Exploring the network, and what hinkit found in it, in Neo4j Browser."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from hinkit.api.ids import Ids, as_id, batch_of
from hinkit.api.mining import check_targets, current_pairs
from hinkit.api.mining_settings import mining_settings
from hinkit.api.project import Project
from hinkit.api.recommending import lister_of, recommend
from hinkit.api.results import Pushed, ServedGuide
from hinkit.api.training import model_name
from hinkit.errors import InputError
from hinkit.explain.records import Recommendation
from hinkit.models.rules import Rules
from hinkit.models.table import MODELS
from hinkit.network.measures import candidates
from hinkit.network.notation import parse_user_item_path
from hinkit.runtime.files import cache_folder, is_writable
from hinkit.runtime.progress import log, progress
from hinkit.store.neo4j.address import Neo4jRecord, refuse_foreign_password
from hinkit.store.opening import neo4j_record, open_store, store_kind
from hinkit.store.store import MismatchError, Store
from hinkit.workspace.atomic import replacing, writing

if TYPE_CHECKING:
    from hinkit.browser.examples import Comparison
    from hinkit.browser.guide import Guide


def push(
    project: Project,
    users: Ids | None = None,
    *,
    top: int = 10,
    reasons: int = 3,
    model: str | None = None,
    path: str | None = None,
    seed: int | None = None,
    clear: bool = False,
) -> Pushed:
    """Write the mined translations and users' lists into Neo4j, in place of those pushed before.

    Args:
        users: Only these, given as for `recommend`. The others keep their lists. By default all.
        top: Items for each user.
        reasons: Reasons for each item.
        model: A recommender, by name or as `module:Class`. By default `blend`.
        path: Alone, counts the walks of this meta-path. With `model`, it is that model's.
        seed: The same seed gives the same result.
        clear: Only remove what was pushed.

    Returns:
        How many relationships were written.

    Raises:
        InputError: The workspace does not use Neo4j.
    """
    record = _neo4j_record(project, "push")

    from hinkit.browser.pushed import Note
    from hinkit.browser.pushing import BLOCK_USERS, Pusher
    from hinkit.store.neo4j.connection import Neo4jConnection

    view = project.local_view
    refuse_foreign_password(record.address)
    with Neo4jConnection(record.address) as connection:
        pusher = Pusher(connection, view.schema, record.naming)
        if clear:
            if users is not None:
                raise InputError("--clear removes all that was pushed. Leave out the users.")
            with project.workspace.lock():
                pusher.clear()
                _verify_after_writing(project)
            return Pushed(record.address.uri, 0, 0)
        project.store()
        batch = batch_of(view, users, None)
        lister = lister_of(project, Rules(view), top, reasons, model, path, False, seed)
        pairs = current_pairs(project).content
        note = Note(view.network.fingerprint, model_name(model, path), path, seed)
        with project.workspace.lock(), progress("Pushing", len(batch)) as advance:
            # Training and mining may have taken long enough for another load.
            project.store()
            if project.view is not view:
                raise InputError("Another network was loaded meanwhile. Push again.")

            def lists() -> Iterator[list[Recommendation]]:
                for block in batch.blocks(BLOCK_USERS) if len(batch) else []:
                    yield lister.records(block)
                    advance(len(block))

            if not record.sightings:
                pusher.register_labels()
            only = None if users is None else view.network.users.ids_of(batch.users)
            picks = pusher.replace(note, pairs, lists(), only)
            _verify_after_writing(project)
    return Pushed(record.address.uri, len(pairs), picks)


def browse(
    project: Project,
    user: str | int | None = None,
    *,
    path: str | None = None,
    model: str | None = None,
    port: int = 0,
    browser_url: str | None = None,
    out: str | Path | None = None,
    open: bool = True,
) -> ServedGuide:
    """Serve a guide to the network on loopback, and open Neo4j Browser on it.

    Its queries and style are also written as files, which the new Browser and Aura import.

    Args:
        user: Whom the guide follows. By default a typical user, of those that were pushed.
        path: The long meta-path that it translates. By default a mined one.
        model: The recommender whose first item it explains. By default the one that was pushed.
        port: The guide's. 0 is any free one.
        browser_url: For a Browser that is not where its server says it is.
        out: The folder for the files. By default `browser` in the workspace.
        open: Whether to start a web browser.

    Returns:
        The addresses, the files, and the means to stop serving.

    Raises:
        InputError: The workspace does not use Neo4j.
    """
    record = _neo4j_record(project, "browse")

    import webbrowser

    from hinkit.browser.formats import as_html, as_saved_queries
    from hinkit.browser.location import find_browser, opening, origins_of
    from hinkit.browser.server import GuideServer
    from hinkit.browser.style import as_grass, style_rules

    store = project.store()
    browser_url = browser_url or find_browser(store, record.address)
    origins = origins_of(browser_url) if browser_url else set()
    guide = _guide(project, store, user, path, model)
    rules, folder = style_rules(guide.view.schema, record.naming), _folder(project, out)
    files = (
        _write(folder / "queries.csv", as_saved_queries(guide.pages())),
        _write(folder / "style.grass", as_grass(rules)),
    )
    if not browser_url:
        return ServedGuide(None, None, None, *files, lambda: None)
    server = GuideServer(port, origins)
    style_url = server.publish("style.json", json.dumps(rules, indent=2))
    guide_url = server.publish("guide.html", as_html(guide.pages(style_url)))
    url = opening(browser_url, record.address, guide_url)
    if open and not webbrowser.open(url):
        log.info("No web browser could be started here. Open the address yourself.")
    return ServedGuide(url, guide_url, style_url, *files, server.close)


def _guide(
    project: Project, store: Store, user: str | int | None, path: str | None, model: str | None
) -> "Guide":
    """Unless told otherwise, it follows the last push, so that its pages agree."""
    from hinkit.browser.examples import typical_user
    from hinkit.browser.guide import Guide
    from hinkit.browser.pushed import Note, last_push

    view, users = project.view, project.view.network.users
    named = None if user is None else view.network.numbers(view.schema.user, [as_id(user)])[0]
    number = typical_user(view) if named is None else int(named)
    pushed = last_push(store, view.schema, users.ids_of([number])[0])
    if pushed and named is None and users.ids_of([number])[0] not in pushed.firsts:
        number = typical_user(view, pushed.firsts)
        pushed = last_push(store, view.schema, users.ids_of([number])[0])
    note = Note(model=model_name(model, None))
    if pushed is None:
        log.info("The guide's last two pages are empty until you run `hinkit push`.")
    elif pushed.note.network != view.network.fingerprint:
        log.warning(
            "The pushed results are incomplete, or the data have changed since. "
            "Run `hinkit push` again."
        )
    # A `module:Class` is imported only on the user's word, and never on the database's.
    if pushed and pushed.note.model in (MODELS if model is None else [model]):
        note = pushed.note
    pair, ids = _comparison(project, path), users.ids_of([number])
    picks = recommend(project, ids, top=1, model=note.model, path=note.path, seed=note.seed)
    pick, source = picks[0] if picks else None, project.record.source
    return Guide(view, store.naming, source, number, pair, note.name, pick, pushed)


def _folder(project: Project, out: str | Path | None) -> Path:
    if out is None:
        own = project.workspace.folder
        return (own if is_writable(own) else cache_folder()) / "browser"
    folder = Path(out).expanduser().absolute()
    if any(part.is_file() for part in (folder, *folder.parents)):
        raise InputError(f"Cannot write into {str(out)!r}: a file is in the way. Name a folder.")
    return folder


def _write(path: Path, text: str) -> str:
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode())
    return str(path)


def _verify_after_writing(project: Project) -> None:
    """Neo4j does not tell whether others wrote too. So compare now, and spare the next command."""
    from hinkit.store.neo4j.connector import Neo4jConnector

    connector = open_store(project.workspace, project.record, project.local_view.network).connector
    assert isinstance(connector, Neo4jConnector)
    with connector.connection, suppress(MismatchError):
        connector.verify(expected=True)


def _neo4j_record(project: Project, command: str) -> Neo4jRecord:
    record = project.record
    if store_kind(record) != "neo4j":
        raise InputError(
            f"`hinkit {command}` is for Neo4j, and {str(project.workspace.folder)!r} uses the "
            "embedded database, which has no Browser. Run `hinkit load` again with "
            "--neo4j bolt://localhost:7687."
        )
    return neo4j_record(record)


def _comparison(project: Project, path: str | None) -> "Comparison | None":
    """A long meta-path, by default a mined one, and its closest translation."""
    from hinkit.browser.examples import Comparison, example_source

    schema = project.view.schema
    if path is None:
        pairs = current_pairs(project).content
        if pairs.empty:
            return None
        path = example_source(pairs, schema)
    long = parse_user_item_path(path, schema)
    explainability = mining_settings(project).explainability
    targets = candidates(long, explainability.targets(schema))
    if len(long) <= explainability.short_length or not targets:
        raise InputError(
            f"{path!r} is already short, or has no short meta-path on its node types. "
            "Name a long one; `hinkit metapaths` lists them."
        )
    checked = zip(targets, check_targets(project, long, targets), strict=True)
    short, check = max(checked, key=lambda pair: pair[1].fidelity or 0)
    return Comparison(long, short, check.fidelity or 0.0)
