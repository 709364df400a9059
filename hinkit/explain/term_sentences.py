"""Words for the parts of a score that are no meta-path. They state only what is known to be so."""

from hinkit.explain.phrases import Phrases, number_of, people
from hinkit.network.schema import Step


def tell_term(
    phrases: Phrases, label: str, item: int, cited: list[int], is_for: bool, is_new: bool
) -> str:
    """`cited` are the user's own items that weigh most in the term, if it has such a thing."""
    view, target = phrases.view, Step(phrases.view.schema.target)
    effect = "counts for it" if is_for else "counts against it"
    if cited:
        names = " and ".join(phrases.name(target.end, own) for own in cited)
        points = f"{'point' if len(cited) > 1 else 'points'} {'to' if is_for else 'away from'}"
        return f"you {phrases.does(target, names, 'you')}, which {points} {phrases.this}"
    if label == "popularity":
        indptr = view.matrix(target.flip()).indptr
        count = int(indptr[item + 1] - indptr[item])
        does = phrases.does(target, "it", number_of(count or 1))
        fact = f"{people(count)} {does}" if count else f"so far nobody {does}"
        return fact if is_for and count else f"{fact}, which {effect}"
    if label == "trend":
        when = "lately" if is_new else "around the time you were last active"
        return f"how often it was chosen {when} {effect}"
    if label == "standing":
        return f"{_standing(phrases)} {effect}"
    if label == "neighbours":
        return f"people near you in the embedding {phrases.does(target, 'it', 'many')}"
    if label == "factors":
        return f"what the model learned of your taste {effect}"
    if label == "model":
        return "the model gives this score as a whole, and no reason for it"
    return f"the model's term “{label}” {effect}"


def _standing(phrases: Phrases) -> str:
    target = phrases.view.schema.target
    edges, is_rating = (
        phrases.view.edges(target),
        phrases.says(Step(target)).verb.startswith("rate"),
    )
    strength = "how people rate it" if is_rating else "how strongly people take to it"
    if edges.time is None:
        return strength
    lateness = "how late in their history people choose it"
    return lateness if edges.value is None else f"its record ({strength}, and {lateness})"
