"""The pages on which users and items are found, and the page of each."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from hinkit.api import explaining, exploring, recommending, related
from hinkit.errors import HinkitError, InputError
from hinkit.explain.records import Recommendation
from hinkit.network.schema import NodeType, Step
from hinkit.settings import read_caps
from hinkit.web.cards import cards_of
from hinkit.web.limits import MAX_TESTS, Name, Text
from hinkit.web.queues import answer
from hinkit.web.rendering import Page, render
from hinkit.web.repeats import ready_for
from hinkit.web.snapshot import Snapshot

_FOUND_SHOWN = 24
_ASKED_SHOWN = 6
_HISTORY_SHOWN = 100

router = APIRouter()


class _Rules(BaseModel):
    """As a form sends them, in which a field may be blank."""

    where: list[Text] = Field([], max_length=MAX_TESTS)
    per: Text = ""
    include_seen: bool = False

    @property
    def tests(self) -> list[str]:
        return [text for text in self.where if text.strip()]

    @property
    def caps(self) -> dict[str, int]:
        return read_caps([text for text in self.per.split(",") if text.strip()])

    def kept(self) -> dict[str, Any]:
        """For the links and forms that lead on."""
        return {"where": self.tests, "per": self.per, "include_seen": int(self.include_seen)}


class _Visit(_Rules):
    items: Text = ""

    def kept(self) -> dict[str, Any]:
        return {"items": self.items} | super().kept()

    def options(self, snapshot: Snapshot, user: str | None) -> dict[str, Any]:
        items: str | list[str] | None = self.items.strip() or (None if user else [])
        rules = {"where": self.tests, "per": self.caps, "include_seen": self.include_seen}
        return rules | {"items": items, "model": snapshot.model_for()}


class _User(_Visit):
    id: Text = ""
    # A search of the history, its page, and a search for an item to ask about.
    q: Text = ""
    page: int = 1
    ask: Text = ""


class _Explain(_Visit):
    user: Text = ""
    item: Name


class _Item(_Rules):
    id: Name
    show: Literal["similar", "together", "audience"] = "similar"


@router.get("/users")
async def users(request: Request, q: Text = "") -> Response:
    return await _search(request, "user", exploring.find_users, q)


@router.get("/items")
async def items(request: Request, q: Text = "") -> Response:
    return await _search(request, "item", exploring.find_items, q)


@router.get("/user")
async def user(request: Request, asked: Annotated[_User, Query()]) -> Response:
    """With no id, a newcomer."""
    await ready_for(request, asked.include_seen)

    def work(snapshot: Snapshot) -> Response:
        project, about = snapshot.project, _about_user(snapshot, asked.id)
        user, history, found = about["user"], None, None
        if user:
            history = Page.of(exploring.history(project, user, asked.q), asked.page, _HISTORY_SHOWN)
        if asked.ask.strip():
            found = exploring.find_items(project, asked.ask, top=_ASKED_SHOWN)
        listed = _listed(
            snapshot,
            lambda: recommending.recommend(project, user, **asked.options(snapshot, user)),
            is_stored=bool(user) and not asked.items,
        )
        return render(request, "user", **about, **listed, asked=asked, history=history, found=found)

    return await answer(request, work)


@router.get("/explain")
async def explain(request: Request, asked: Annotated[_Explain, Query()]) -> Response:
    await ready_for(request, asked.include_seen)

    def work(snapshot: Snapshot) -> Response:
        about = _about_user(snapshot, asked.user)
        user = about["user"]
        options = asked.options(snapshot, user)
        record = explaining.explain(snapshot.project, user, asked.item, **options)
        (card,) = cards_of(snapshot, [record], bool(user) and not asked.items)
        return render(request, "explain", **about, asked=asked, card=card)

    return await answer(request, work)


@router.get("/item")
async def item(request: Request, asked: Annotated[_Item, Query()]) -> Response:
    await ready_for(request, asked.include_seen and asked.show == "audience")

    def work(snapshot: Snapshot) -> Response:
        project, network, schema = snapshot.project, snapshot.network, snapshot.network.schema
        number, item, name = _node(snapshot, schema.item, asked.id)

        def records() -> Sequence[Recommendation]:
            if asked.show == "audience":
                return related.audience(
                    project, item, where=asked.tests, include_seen=asked.include_seen
                )
            together = asked.show == "together"
            return related.similar(
                project, item, together=together, where=asked.tests, per=asked.caps
            )

        numbers = {key: values[number] for key, values in network.items.properties.items()}
        return render(
            request,
            "item",
            **_listed(snapshot, records),
            network=network,
            schema=schema,
            asked=asked,
            item=item,
            name=name,
            users=project.view.degrees(Step(schema.target, backward=True))[number],
            properties={key: value for key, value in numbers.items() if value == value},
            attributes=exploring.attributes(project, item).groupby("relation", sort=False),
        )

    return await answer(request, work, slow=asked.show == "audience")


async def _search(request: Request, role: str, find: Callable[..., Any], text: str) -> Response:
    def work(snapshot: Snapshot) -> Response:
        found, schema = find(snapshot.project, text, top=_FOUND_SHOWN), snapshot.network.schema
        return render(request, "search", schema=schema, role=role, q=text, found=found)

    return await answer(request, work)


def _listed(
    snapshot: Snapshot, records: Callable[[], Sequence[Recommendation]], is_stored: bool = True
) -> dict[str, Any]:
    """If a list cannot be made, the rest of its page is still shown."""
    try:
        return {"cards": cards_of(snapshot, records(), is_stored), "problem": None}
    except HinkitError as error:
        status = 422 if isinstance(error, InputError) else 200
        return {"cards": [], "problem": str(error), "status": status}


def _about_user(snapshot: Snapshot, id_: str) -> dict[str, Any]:
    schema = snapshot.network.schema
    _, user, name = _node(snapshot, schema.user, id_) if id_ else (None, None, None)
    return {"schema": schema, "user": user, "name": name}


def _node(snapshot: Snapshot, kind: NodeType, id_: str) -> tuple[int, str, str]:
    """Its number, its id as it is stored, and its name."""
    numbers, nodes = snapshot.network.numbers(kind, [id_]), snapshot.network.nodes[kind]
    return numbers.item(), nodes.ids_of(numbers)[0], nodes.names_of(numbers)[0]
