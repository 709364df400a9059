"""Translating meta-paths."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING

from hinkit.api.mining import check_targets
from hinkit.api.mining_settings import mining_settings
from hinkit.api.project import Project
from hinkit.api.translator_pairs import can_measure, saved_task, translator_schema
from hinkit.api.translators import current_translator
from hinkit.core.fidelity import grade, is_faithful
from hinkit.errors import InputError
from hinkit.explain.path_sentences import describe_path
from hinkit.mining.rules import Check
from hinkit.mining.settings import MiningSettings
from hinkit.network.measures import candidates, credibility, diversity, readability
from hinkit.network.metapath import MetaPath
from hinkit.network.notation import format_path, parse_user_item_path
from hinkit.network.schema import Schema
from hinkit.runtime.progress import progress
from hinkit.settings import Count, Seed, Settings
from hinkit.translation.alignment import Alignment
from hinkit.translation.base import Decode
from hinkit.translation.results import Suggestion, Translation, Translations
from hinkit.translation.table import DEFAULT_TRANSLATOR, TRANSLATORS
from hinkit.translation.trained import translator_class

if TYPE_CHECKING:
    from hinkit.translation.faithful_search import FaithfulSearch

# From this sameness on, nearly everyone is said to get the same list.
SAME_LIST = 0.8
_BATCH = 100
_NO_CANDIDATE = "No short, explainable meta-path keeps to its node types."


class _Options(Settings, frozen=True):
    top: Count = 3
    decode: Decode = "exact"
    seed: Seed | None = None


def translate(
    project: Project,
    paths: str | Iterable[str],
    *,
    top: int | None = None,
    model: str = DEFAULT_TRANSLATOR,
    decode: Decode = "exact",
    check: bool = True,
    seed: int | None = None,
) -> list[Translation]:
    """Suggest short meta-paths for long ones, by their fidelity.

    Pairs are mined and the translator is trained on first use. Where mining's rule accepts no short
    one, the shortest ones of any length that it accepts are added as `longer`.

    Args:
        paths: One long meta-path from users to items, or several.
        top: Suggestions for each (3).
        model: A translator, by name or as `module:Class`.
        decode: Rank by "exact" probability, or "sample" as the paper does.
        check: Measure each suggestion's fidelity. Without it, the order is by probability.
        seed: The same seed gives the same result.

    Returns:
        A translation for each of `paths`.
    """
    options = _Options.build({"top": top, "decode": decode, "seed": seed})
    if model not in TRANSLATORS:
        translator_class(model)
    schema = translator_schema(project)
    texts = [paths] if isinstance(paths, str) else list(paths)
    if not texts:
        raise InputError("No meta-path was given. `hinkit metapaths` lists them.")
    sources = [parse_user_item_path(text, schema) for text in texts]
    check = check and can_measure(project)
    mining = mining_settings(project)
    given = saved_task(project, model)
    targets = given.targets if given else mining.explainability.targets(schema)
    allowed = {
        source: candidates(source, targets)
        for source in sources
        if len(source) > mining.short_length
    }
    translator = current_translator(project, model, options.seed) if any(allowed.values()) else None
    # Under another rule or recommender, the search would answer another question.
    searches = check and (mining.rule, mining.recommender) == ("faithful", "pathcount")

    search = cache(lambda: _search(project, mining))

    def measure(source: MetaPath) -> dict[MetaPath, Check]:
        if searches:
            return search().check_short(source, allowed[source])
        return dict(
            zip(allowed[source], check_targets(project, source, allowed[source]), strict=True)
        )

    def translate_one(source: MetaPath) -> Translation:
        result = Translation(format_path(source, schema), describe_path(source, schema), [])
        if source not in allowed:
            return replace(result, note="It is already short, and needs no translation.")
        found, checks, none = [], {}, None if allowed[source] else 1.0
        if translator and allowed[source]:
            none = translator.none(source)
            checks = measure(source) if check else {}
            for path, probability in translator.propose(source, options.decode):
                assert path is not None, "an improper output is no candidate"
                found.append(_suggestion(path, schema, checks.get(path), probability))
            found.sort(key=lambda suggestion: -(suggestion.fidelity or 0))
        result = replace(
            result,
            translations=found[: options.top],
            note=_note(found, checks, mining.rule) if allowed[source] else _NO_CANDIDATE,
            answer="short" if any(one.comparable for one in checks.values()) else None,
            none=none,
        )
        return _completed(result, source, search(), schema, options.top) if searches else result

    results: list[Translation] = []
    with progress("Translating", len(sources)) as advance:
        for start in range(0, len(sources), _BATCH):
            batch = sources[start : start + _BATCH]
            if searches and allowed:
                long = [source for source in batch if source in allowed]
                search().prepare(chain(long, *(allowed[source] for source in long)))
            results += map(translate_one, batch)
            advance(len(batch))
    network = None if project.workspace.is_empty else project.local_view.network
    return Translations(result.from_network(network) for result in results)


def align(
    project: Project, source: str, target: str, *, model: str = DEFAULT_TRANSLATOR
) -> Alignment | None:
    """Show the parse trees by which a translator gets one meta-path from another.

    Args:
        source: The long meta-path.
        target: The short one.
        model: The translator.

    Returns:
        The trees as spans of tokens, or None if the translator has none for this pair.
    """
    paths = [parse_user_item_path(text, project.network.schema) for text in (source, target)]
    return current_translator(project, model).translator.alignment(*paths)


def _search(project: Project, mining: MiningSettings) -> "FaithfulSearch":
    """Its split, its users and its segments are kept from one call to the next."""
    from hinkit.translation.faithful_search import FaithfulSearch

    view = project.view
    return project.cached(view, "search", mining, lambda: FaithfulSearch(view, mining)).afresh()


def _suggestion(
    path: MetaPath, schema: Schema, check: Check | None, probability: float | None = None
) -> Suggestion:
    return Suggestion(
        path=format_path(path, schema),
        sentence=describe_path(path, schema),
        probability=probability,
        fidelity=check.fidelity if check else None,
        comparable=check.comparable if check else None,
        faithful=is_faithful(check.fidelity) if check else None,
        readability=readability(path),
        credibility=credibility(path),
        diversity=diversity(path),
    )


def _completed(
    result: Translation, source: MetaPath, search: "FaithfulSearch", schema: Schema, top: int
) -> Translation:
    """With the shortest accepted paths if no short one is, and with how alike the lists are."""
    notes = [result.note]
    if not result.answer and (found := search.shortest(source)):
        longer = [_suggestion(path, schema, Check(found[path], True)) for path in found][:top]
        result = replace(result, answer="longer", longer=longer)
        path, fidelity = next(iter(found.items()))
        notes.append(
            f"The shortest one that does is {longer[0].path}, of {len(path)} steps. "
            f"It {grade(fidelity)}."
        )
    sameness = search.sameness(source)
    if same_list := sameness is not None and sameness >= SAME_LIST:
        result = replace(result, answer=result.answer or "same-list")
        notes.append(
            f"{result.source} gives nearly everyone the same list (sameness {sameness:.2f}), so "
            "it says little about any one user."
        )
    note = " ".join(filter(None, notes)) or None
    return replace(result, note=note, sameness=sameness, same_list=same_list)


def _note(found: list[Suggestion], checks: dict[MetaPath, Check], rule: str) -> str | None:
    if checks and all(check.fidelity is None for check in checks.values()):
        return "It recommends nothing to any user, so no fidelity can be measured."
    if checks and not any(check.comparable for check in checks.values()):
        if rule == "paper":
            return "No short meta-path is comparable to it: none is about as accurate."
        return "No short meta-path recommends enough of the same items to translate it."
    if not found or (checks and not any(suggestion.comparable for suggestion in found)):
        return "Sampling gave no short meta-path that translates it. Try --decode exact."
    if (best := found[0]).fidelity is None:
        return None
    note = f"{best.path} {grade(best.fidelity)}."
    if rule == "paper":
        note += (
            f" About as accurate as it: {', '.join(one.path for one in found if one.comparable)}."
        )
    return note
