"""The statement of how a table of results was measured."""

from typing import Any

from hinkit.evaluation.significance import CONFIDENCE
from hinkit.evaluation.trial import Trial
from hinkit.ranking.metrics import DEFINITIONS

_HELD_OUT = {
    "time": "each user's latest fifth, rounded down",
    "random": "a random fifth of each user's items, rounded down",
    "leave-last-out": "the latest item of each user who has two or more",
    "given": "the pairs of the test file",
}


def describe(trial: Trial, test_file: dict[str, Any] | None) -> dict[str, Any]:
    split, train = trial.split, trial.split.train
    candidates = "all items that the user has not seen in training"
    if trial.negatives is not None:
        candidates = (
            f"the held-out items, and {trial.negatives:,} unseen items for each, drawn uniformly "
            "without replacement (fewer if the catalogue runs out)"
        )
    return {
        "split": split.kind,
        "held_out": _HELD_OUT[split.kind],
        "test_file": test_file,
        "validation": train.split_kind,
        "training_pairs": train.interactions.nnz,
        "test_pairs": len(split.held_out),
        "test_users": len(split.users),
        "items": len(train.network.items),
        "candidates": candidates,
        "negatives": trial.negatives,
        "k": list(trial.depths),
        "metrics": DEFINITIONS | {"coverage": "the share of all items that are in some list"},
        "averaging": "means over the test users; an empty list scores 0; ties fall by a hash",
        "statistics": f"{CONFIDENCE:.0%} t intervals over users; paired t-tests, Holm-corrected",
        "seed": trial.seed,
        "note": train.schema.stand_ins,
        "leak": train.network.conventions.leak,
    }
