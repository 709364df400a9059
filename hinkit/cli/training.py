"""The command `train`."""

from typing import TYPE_CHECKING, Any

import click

from hinkit.cli.embedding import walker_option
from hinkit.cli.output import print_json, print_table, print_text
from hinkit.cli.shared import (
    api,
    command,
    device_option,
    given,
    include_seen_option,
    read_assignments,
    seed_option,
)
from hinkit.cli.translating import print_translator_training
from hinkit.models.table import DEFAULT_MODEL, MODELS
from hinkit.translation.table import TRANSLATORS

if TYPE_CHECKING:
    from hinkit.api.results import Training


@command
@click.argument("model", default=DEFAULT_MODEL)
@click.option("--set", "assignments", metavar="KEY=VALUE", multiple=True, help="A setting.")
@click.option("--path", metavar="PATH", help="The meta-path of a model that takes one.")
@click.option("--pairs", metavar="F.csv", help="A translator's pairs.  [default: saved or mined]")
@click.option(
    "--schema", metavar="F.toml", help="The pairs' types and relations, in place of a network."
)
@click.option("--reset", is_flag=True, help="Start from the defaults, not the saved settings.")
@include_seen_option
@device_option
@walker_option
@seed_option
def train(model: str, assignments: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Train a recommender or a translator, and save it with its settings.

    A setting that is not given stays as it was last saved.
    """
    from hinkit.api.results import Training

    settings: dict[str, Any] = given(**options) | read_assignments(assignments)
    training = api().train(model, **settings)
    if as_json:
        print_json(training)
    elif isinstance(training, Training):
        _print_training(training)
    else:
        print_translator_training(training)


train.epilog = (
    f"MODEL is a recommender ({', '.join(MODELS)}), a translator ({', '.join(TRANSLATORS)}) or "
    "module:Class."
)


def _print_training(training: "Training") -> None:
    print_text(
        f"Trained {training.model} in {training.seconds:.1f} s, on {training.interactions:,} "
        f"interactions of {training.users:,} users with {training.items:,} items."
    )
    print_text()
    print_table(
        ["setting", "value"],
        [
            (name, f"{training.tuned[name]:g} (tuned)" if name in training.tuned else _text(value))
            for name, value in training.settings.items()
        ],
    )
    print_text()
    print_text(f"`hinkit evaluate {training.model}` measures it on held-out data.")


def _text(value: Any) -> str:
    return "default" if value is None else str(value)
