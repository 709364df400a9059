"""MCRec on MovieLens: an epoch against the direct formulation, and then one whole run.

The whole run samples, trains and ranks every item, on the authors' split.
"""

import resource
import sys
import time

from benchmarks.harness import data_folder, timed
from hinkit.evaluation.trial import Trial
from hinkit.models.fitting import fit_model, tuned_settings
from hinkit.models.mcrec.model import MCRec
from hinkit.studies.mcrec.sets import SETS, load_trial
from tests.support.direct_mcrec import DirectCoAttention

DATA = SETS["movielens"]
PATHS = {"paths": ",".join(DATA.paths)}
TIMED_EPOCHS = 2


class DirectMCRec(MCRec):
    network_class = DirectCoAttention


def epoch_seconds(kind: type[MCRec], trial: Trial) -> float:
    """The CPU time that more epochs add to a fit, the sampling of their instances included."""

    def seconds(epochs: int) -> float:
        settings = kind.Settings.build(PATHS | {"epochs": epochs, "pretraining_epochs": 1})
        start = time.process_time()
        kind(trial.split.train, settings).fit()
        return time.process_time() - start

    return (seconds(1 + TIMED_EPOCHS) - seconds(1)) / TIMED_EPOCHS


def whole_run(trial: Trial) -> None:
    fitting, model = timed(lambda: fit_model("mcrec", trial.split.train, PATHS))
    ranking, lists = timed(lambda: trial.lists(model))
    found = trial.measure(lists, trial.split.users)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    gigabytes = peak / 2 ** (30 if sys.platform == "darwin" else 20)
    print(
        f"Whole run: {fitting:.0f} s to fit ({tuned_settings(model)}) and {ranking:.0f} s to rank, "
        f"{time.process_time():.0f} CPU-s, {gigabytes:.2f} GB"
    )
    print(
        *(f"{name}@10 {found[f'{name}@10'].mean():.4f}" for name in ("precision", "recall", "ndcg"))
    )


def main() -> None:
    trial = load_trial(DATA, data_folder(""), seed=0)
    # It goes first, so that the peak memory is its own and the kernels are compiled for the rest.
    whole_run(trial)
    ours, direct = (epoch_seconds(kind, trial) for kind in (MCRec, DirectMCRec))
    print(
        f"An epoch: {ours:.1f} CPU-s, and {direct:.1f} directly: {direct / ours:.1f} times as fast"
    )


if __name__ == "__main__":
    main()
