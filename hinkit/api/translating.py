"""Translating meta-paths."""

from collections.abc import Iterable
from functools import cache

from hinkit.api.translators import Translators
from hinkit.errors import InputError
from hinkit.explain.path_sentences import describe_path
from hinkit.mining.rules import Check
from hinkit.network.measures import candidates, credibility, diversity, readability
from hinkit.network.metapath import MetaPath
from hinkit.network.notation import format_path, parse_user_item_path
from hinkit.network.schema import Schema
from hinkit.settings import Count, Seed, Settings
from hinkit.translation.base import Decode, Proposal
from hinkit.translation.results import Suggestion, Translation
from hinkit.translation.table import DEFAULT_TRANSLATOR, TRANSLATORS
from hinkit.translation.trained import translator_class


class _Options(Settings, frozen=True):
    top: Count = 3
    decode: Decode = "exact"
    seed: Seed | None = None


class Translating(Translators):
    def translate(
        self,
        paths: str | Iterable[str],
        *,
        top: int | None = None,
        model: str = DEFAULT_TRANSLATOR,
        decode: Decode = "exact",
        check: bool = True,
        seed: int | None = None,
    ) -> list[Translation]:
        """Suggest up to `top` (3) short meta-paths for each long one, the most faithful first.

        Pairs are mined and the translator is trained on first use. Without `check` no fidelity is
        measured, and the order is by probability. `decode="sample"` is the paper's sampling.
        """
        options = _Options.build({"top": top, "decode": decode, "seed": seed})
        if model not in TRANSLATORS:
            translator_class(model)
        schema = self.network.schema
        texts = [paths] if isinstance(paths, str) else list(paths)
        if not texts:
            raise InputError("No meta-path was given. `hinkit metapaths` lists them.")
        sources = [parse_user_item_path(text, schema) for text in texts]
        mining = self._mining_settings()
        given = self._saved_task(model)
        targets = given.targets if given else mining.explainability.targets(schema)
        translator = cache(lambda: self._translator(model, options.seed))

        def suggest(source: MetaPath) -> tuple[list[Suggestion], str | None]:
            if len(source) <= mining.short_length:
                return [], "It is already short, and needs no translation."
            allowed = candidates(source, targets)
            if not allowed:
                return [], "No short, explainable meta-path keeps to its node types."
            proposals = translator().propose(source, options.decode)
            checks = dict(zip(allowed, self._check(source, allowed), strict=True)) if check else {}
            found = [_suggestion(proposal, checks, schema) for proposal in proposals]
            found.sort(key=lambda suggestion: -(suggestion.fidelity or 0))
            return found[: options.top], _note(found, checks, mining.rule)

        return [
            Translation(
                format_path(source, schema), describe_path(source, schema), *suggest(source)
            )
            for source in sources
        ]


def _suggestion(proposal: Proposal, checks: dict[MetaPath, Check], schema: Schema) -> Suggestion:
    path = proposal.path
    assert path is not None, "an improper output is no candidate"
    check = checks.get(path)
    return Suggestion(
        path=format_path(path, schema),
        sentence=describe_path(path, schema),
        probability=proposal.probability,
        fidelity=check.fidelity if check else None,
        comparable=check.comparable if check else None,
        readability=readability(path),
        credibility=credibility(path),
        diversity=diversity(path),
    )


def _note(found: list[Suggestion], checks: dict[MetaPath, Check], rule: str) -> str | None:
    if checks and all(check.fidelity is None for check in checks.values()):
        return "It recommends nothing to any user, so no fidelity can be measured."
    if checks and not any(check.comparable for check in checks.values()):
        if rule == "paper":
            return "No short meta-path is comparable to it: none is about as accurate."
        return "No short meta-path is faithful to it: none recommends enough of the same items."
    if not found or (checks and not any(suggestion.comparable for suggestion in found)):
        return "Sampling gave no short meta-path that can stand in for it. Try --decode exact."
    return None
