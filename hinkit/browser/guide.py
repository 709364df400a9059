"""The Browser guide, filled in for one network and one of its users."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from hinkit.browser.examples import Comparison, common_item, typical_user
from hinkit.browser.formats import Figure, Page
from hinkit.browser.pushed import LastPush
from hinkit.browser.pushing import via_key
from hinkit.browser.told import MAX_PEOPLE, told_walks
from hinkit.core.fidelity import FAITHFUL, grade
from hinkit.explain.path_sentences import describe_path
from hinkit.explain.records import Recommendation
from hinkit.network.metapath import MetaPath
from hinkit.network.notation import format_path
from hinkit.network.schema import NodeType, Step
from hinkit.network.view import View
from hinkit.paths.instances import best_walks
from hinkit.paths.queries import PathQueries
from hinkit.runtime.progress import counted
from hinkit.store.naming import Naming
from hinkit.store.query import fill, literal, quote

# The Browser shrinks a drawing to fit its frame. Names can be read up to about 12 nodes.
_WALKS, _ITEMS, _NEIGHBOURS = 2, 4, 6

_ANOTHER_USER = "To follow another user, stop hinkit and run: hinkit browse --user ID"
_NOT_PUSHED = "These queries find nothing until you run: hinkit push"

Blocks = Iterator[str | Figure]


@dataclass(frozen=True)
class Guide:
    """`model` is the name of the one that made the `pick`."""

    view: View
    naming: Naming
    source: str
    user: int
    pair: Comparison | None
    model: str
    pick: Recommendation | None
    pushed: LastPush | None

    def pages(self, style_url: str | None = None) -> list[Page]:
        pages = {
            "Your network": self._network(style_url),
            "A neighbourhood": self._neighbourhood(),
            "A long meta-path and its translation": self._translation(),
            "Why it was recommended": self._reasons(),
            "The pushed lists": self._lists(),
            "Every translation": self._translations(),
        }
        return [Page(title, list(blocks)) for title, blocks in pages.items()]

    def _network(self, style_url: str | None) -> Blocks:
        yield f"Loaded from {self.source}. This guide follows {self._who}. {_ANOTHER_USER}"
        for relation in self.view.schema.relations:
            source, target = (f"{k.name} ({k.code})" for k in (relation.source, relation.target))
            edges = len(self.view.edges(relation))
            yield f"{relation.name}: {edges:,} edges from {source} to {target}"
        caption = "Click a box, and run it. This one draws your labels and relationship types:"
        yield Figure("Schema", caption, fill("guide/schema"))
        yield "If the Overview panel covers a drawing, close it with its arrow. It stays closed."
        if style_url:
            yield Figure(
                "Style",
                "Before you turn the page, have every node show its name. In the new Browser, run "
                ":style alone, and upload the style.grass that hinkit wrote.",
                f":style {style_url}",
            )

    def _neighbourhood(self) -> Blocks:
        schema = self.view.schema
        steps: dict[str, tuple[str, Step]] = {}
        for nodes, kind in (("items", schema.item), ("[user]", schema.user)):
            for step in schema.steps_from(kind):
                if step.relation != schema.target and step.relation.name in self.naming.relations:
                    steps.setdefault(step.relation.name, (nodes, step))
        columns = [
            fill(
                "guide/around",
                nodes=nodes,
                name=quote(f"by {name}"),
                arrow=self._queries.arrow(step),
                limit=str(min(max(_NEIGHBOURS // len(steps), 1), _ITEMS)),
                **self._node(step.end),
            )
            for name, (nodes, step) in list(steps.items())[:_NEIGHBOURS]
        ]
        query = fill(
            "guide/neighbourhood",
            **self._user(self.user),
            arrow=self._queries.arrow(Step(schema.target)),
            item_label=self._node(schema.item)["label"],
            limit=str(_ITEMS),
            columns=",\n  ".join(["had", *columns]),
        )
        caption = f"Up to {_ITEMS} items of {self._who}, and what most of them are linked to:"
        yield Figure("Neighbourhood", caption, query)
        yield "Double-click a node to see the rest of its neighbours. Any user's id works here."

    def _translation(self) -> Blocks:
        if self.pair is None:
            yield "Mining found no long meta-path here that has a translation."
            return
        long, short = self._text(self.pair.long), self._text(self.pair.short)
        yield (
            f"The closest short meta-path to {long} is {short}. It {grade(self.pair.fidelity)}: on "
            f"average, {self.pair.fidelity:.0%} of the top 10 by {long} is in its own."
        )
        item = common_item(self.view, self.pair, self.user)
        if item is None:
            yield f"It leads {self._who} to no new item. {_ANOTHER_USER}"
            return
        yield f"The best ways from {self._who} to {self._name(self.view.schema.item, item)}:"
        for name, path in ("Long meta-path", self.pair.long), ("Translation", self.pair.short):
            walks = [walk.nodes for walk in best_walks(self.view, path, self.user, item, _WALKS)]
            caption = f"{self._text(path)}: {describe_path(path, self.view.schema)}"
            if walks:
                yield Figure(name, caption, self._drawing(path, walks))
            else:
                yield f"{caption}. It does not lead there."
        yield _ANOTHER_USER

    def _reasons(self) -> Blocks:
        if self.pick is None:
            yield f"The model {self.model} has nothing to recommend to {self._who}. {_ANOTHER_USER}"
            return
        yield f"The model {self.model} puts {self.pick.name} first for {self._who}."
        for number, reason in enumerate(self.pick.reasons, 1):
            share = "" if reason.share is None else f", adding {reason.share:.3g} to the score"
            caption = f"Reason {number}: {self.pick.story(reason)} ({reason.origin}{share})"
            if not (reason.path and reason.instances):
                yield caption
                continue
            path, walks, people = told_walks(self.view, reason)
            if people > MAX_PEOPLE:
                caption += f" The drawing has {MAX_PEOPLE} of the {people:,} people."
            yield Figure(f"Reason {number}", caption, self._drawing(path, walks))
        if not any(reason.instances for reason in self.pick.reasons):
            yield "No walk stands behind this, so there is nothing to draw."
        yield _ANOTHER_USER

    def _lists(self) -> Blocks:
        schema, user = self.view.schema, self.user
        if self.pushed is None or not self.pushed.firsts:
            yield _NOT_PUSHED
        else:
            yield self._agreement(self.pushed)
            if self._id not in self.pushed.firsts:
                user = typical_user(self.view, self.pushed.firsts)
        name, who = quote(self.naming.nodes[schema.item.name].name), self._name(schema.user, user)
        query = fill("guide/list", **self._user(user), item_name=name)
        yield Figure("List", f"The list of {who}, with the first reason for each item:", query)
        via = "\n  + ".join(
            fill("guide/via", key=quote(via_key(kind)), **self._node(kind))
            for kind in schema.node_types
            if kind.name in self.naming.nodes
        )
        types = "|".join(quote(relation.type) for relation in self.naming.relations.values())
        query = fill("guide/pick", **self._user(user), via=via, types=types)
        yield Figure("Recommendation", "Its first item, with one walk for each reason:", query)
        yield "In these two, change the id to that of any pushed user, or change the rank."

    def _agreement(self, pushed: LastPush) -> str:
        model, first = pushed.note.name, pushed.firsts.get(self._id)
        text = f"hinkit push wrote the list below with the model {model}."
        if first is None:
            return f"{text} It wrote none for {self._who}."
        if model != self.model:
            return f"{text} The page before is by {self.model}, so the two may differ."
        if pushed.note.network != self.view.network.fingerprint:
            return f"{text} That push is incomplete, or the data have changed since, so push again."
        if self.pick is None or first != self.pick.item:
            return f"{text} The model has changed since, so push again."
        return text

    def _translations(self) -> Blocks:
        yield (
            "Each meta-path points at the short ones that share most with it. Fidelity is the "
            f"share of its top 10 that they find, and from {FAITHFUL} on one can stand in for it."
        )
        if self.pushed is None:
            yield _NOT_PUSHED
        elif not self.pushed.translations:
            yield "Mining found no translation, so none was pushed."
            return
        table = counted(self.pushed.translations, "translation") if self.pushed else "translations"
        yield Figure(
            "All translations", f"A table of all {table}:", fill("guide/translation_table")
        )
        caption = "A drawing of the table's first few. Raise the LIMIT for more:"
        yield Figure("Some translations", caption, fill("guide/translations"))

    def _drawing(self, path: MetaPath, walks: Sequence[Sequence[int]]) -> str:
        note = "// Fixed walks. For another user: hinkit browse --user ID"
        return f"{note}\n{self._queries.drawing(path, walks)}"

    @cached_property
    def _queries(self) -> PathQueries:
        return PathQueries(self.view.network, self.naming)

    @property
    def _id(self) -> str:
        return self.view.network.users.ids_of([self.user])[0]

    @property
    def _who(self) -> str:
        return self._name(self.view.schema.user, self.user)

    def _user(self, number: int) -> dict[str, str]:
        kind = self.view.schema.user
        return {**self._node(kind), "user": literal(self._queries.ids(kind, [number])[0])}

    def _node(self, kind: NodeType) -> dict[str, str]:
        node = self.naming.nodes[kind.name]
        return {"label": quote(node.label), "id": quote(node.id)}

    def _name(self, kind: NodeType, number: int) -> str:
        nodes = self.view.network.nodes[kind]
        (id_,), (name,) = nodes.ids_of([number]), nodes.names_of([number])
        return f"{kind.name} {id_}" if name == id_ else name

    def _text(self, path: MetaPath) -> str:
        return format_path(path, self.view.schema)
