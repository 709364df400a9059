"""The Python API. Each task is a plain function of a `Project`, and a method of `Hinkit`."""

from collections.abc import Callable
from functools import wraps
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeVar

from hinkit.api.project import Project
from hinkit.network.network import Network
from hinkit.network.view import View
from hinkit.workspace.workspace import Workspace

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


if TYPE_CHECKING:
    import hinkit.api as _tasks
    from hinkit.api import (  # noqa: F401
        appending,
        auditing,
        browsing,
        embedding,
        evaluating,
        explaining,
        exploring,
        loading,
        mining,
        querying,
        recommending,
        related,
        reproducing,
        sentences,
        splitting,
        tour,
        training,
        translating,
    )
else:

    class _Modules:
        def __getattr__(self, name: str) -> object:
            if name.startswith("_"):
                raise AttributeError(name)
            return import_module(f"hinkit.api.{name}")

    _tasks = _Modules()


class _Method(Generic[Arguments, Result]):
    """Stands in for a method until its first use, so that a command imports only its own task."""

    def __init__(
        self, find: Callable[[], Callable[Concatenate[Project, Arguments], Result]]
    ) -> None:
        self._find = find

    def __get__(self, instance: Any, owner: type) -> Callable[Arguments, Result]:
        task = self._find()

        @wraps(task, assigned=("__name__", "__doc__", "__annotations__"))
        def method(self: Hinkit, /, *args: Any, **kwargs: Any) -> Result:
            return task(self.project, *args, **kwargs)

        method.__qualname__ = f"Hinkit.{task.__name__}"
        setattr(Hinkit, task.__name__, method)
        return method.__get__(instance, owner)


class Hinkit:
    """A workspace, and everything that can be done with it.

    Args:
        workspace: Its folder. By default `HINKIT_WORKSPACE`, and else `./hinkit-workspace`.
    """

    def __init__(self, workspace: str | Path | None = None) -> None:
        self.project = Project(workspace)

    @property
    def workspace(self) -> Workspace:
        """The workspace on disk, with its `folder`."""
        return self.project.workspace

    @property
    def network(self) -> Network:
        """The current network. It is read again after any process loads another."""
        return self.project.network

    @property
    def view(self) -> View:
        """The whole of the current network, as a model sees it."""
        return self.project.view

    demo = _Method(lambda: _tasks.tour.demo)
    load = _Method(lambda: _tasks.loading.load)
    append = _Method(lambda: _tasks.appending.append)
    info = _Method(lambda: _tasks.querying.info)
    metapaths = _Method(lambda: _tasks.querying.metapaths)
    metapath = _Method(lambda: _tasks.querying.metapath)
    paths = _Method(lambda: _tasks.querying.paths)
    cypher = _Method(lambda: _tasks.querying.cypher)
    find_users = _Method(lambda: _tasks.exploring.find_users)
    find_items = _Method(lambda: _tasks.exploring.find_items)
    attributes = _Method(lambda: _tasks.exploring.attributes)
    history = _Method(lambda: _tasks.exploring.history)
    drawing_query = _Method(lambda: _tasks.exploring.drawing_query)
    embed = _Method(lambda: _tasks.embedding.embed)
    mine_pairs = _Method(lambda: _tasks.mining.mine_pairs)
    last_mining = _Method(lambda: _tasks.mining.last_mining)
    train = _Method(lambda: _tasks.training.train)
    translate = _Method(lambda: _tasks.translating.translate)
    align = _Method(lambda: _tasks.translating.align)
    recommend = _Method(lambda: _tasks.recommending.recommend)
    recommend_all = _Method(lambda: _tasks.recommending.recommend_all)
    similar = _Method(lambda: _tasks.related.similar)
    audience = _Method(lambda: _tasks.related.audience)
    explain = _Method(lambda: _tasks.explaining.explain)
    templates = _Method(lambda: _tasks.sentences.templates)
    evaluate = _Method(lambda: _tasks.evaluating.evaluate)
    split = _Method(lambda: _tasks.splitting.split)
    last_evaluation = _Method(lambda: _tasks.evaluating.last_evaluation)
    audit = _Method(lambda: _tasks.auditing.audit)
    last_audits = _Method(lambda: _tasks.auditing.last_audits)
    reproduce_mcrec = _Method(lambda: _tasks.reproducing.reproduce_mcrec)
    reproduce_translation = _Method(lambda: _tasks.reproducing.reproduce_translation)
    push = _Method(lambda: _tasks.browsing.push)
    browse = _Method(lambda: _tasks.browsing.browse)
