"""How well a translator does on sources that it has not seen."""

from statistics import fmean

from hinkit.translation.base import Decode, Examples, Translator

DEPTHS = (1, 3, 5)


def score(translator: Translator, examples: Examples, decode: Decode) -> dict[str, float]:
    """Means over the sources, by probability alone.

    `improper` is the share of improper paths among the scored outputs. `improper_mass` is the
    probability that the model gives to improper outputs when nothing restricts it.
    """
    sources = list(examples)
    ranked = [row[: max(DEPTHS)] for row in translator.propose(sources, decode)]
    rights = [set(targets) for targets in examples.values()]
    hit_rates, recalls = {}, {}
    for depth in DEPTHS:
        found = [
            len(right.intersection(proposal.path for proposal in row[:depth])) / len(right)
            for row, right in zip(ranked, rights, strict=True)
        ]
        hit_rates[f"hr@{depth}"] = fmean(share > 0 for share in found)
        recalls[f"recall@{depth}"] = fmean(found)
    return {
        **hit_rates,
        **recalls,
        "improper": fmean(sum(p.path is None for p in row) / max(len(row), 1) for row in ranked),
        "improper_mass": fmean(
            sum(p.probability for p in row if p.path is None)
            for row in translator.generate(sources)
        ),
    }
