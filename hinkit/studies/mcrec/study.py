"""Making the runs that were asked for, and reporting all that have been made so far."""

from collections.abc import Sequence
from contextlib import suppress

from hinkit.devices import torch_device
from hinkit.errors import InputError
from hinkit.progress import log
from hinkit.studies.mcrec import further, main_table
from hinkit.studies.mcrec.plan import MODELS, PARTS, chosen, planned
from hinkit.studies.mcrec.runs import Run, Runner
from hinkit.studies.mcrec.sets import SETS
from hinkit.studies.report import Report, write_report
from hinkit.studies.rows import Row

Names = str | Sequence[str] | None


def reproduce(runner: Runner, sets: Names, models: Names, parts: Names, *, measure: bool) -> Report:
    """The report is written beside the runner's rows, after each run, so it is never far behind."""
    names = chosen("set", sets, SETS)
    runs = planned(names, chosen("model", models, MODELS), chosen("part", parts, PARTS))
    if not runs:
        raise InputError("None of these models is in these parts. Add the part 'main'.")
    torch_device(runner.device)
    trials = {name: runner.trial(name) for name in names}
    for name in SETS.keys() - trials.keys():
        # Earlier rows of the other sets stay in the report, as long as their data is there.
        with suppress(InputError):
            trials[name] = runner.trial(name)
    saved = {run: runner.saved(run) for run in planned(trials, MODELS, PARTS)}
    results: dict[Run, Row] = {run: row for run, row in saved.items() if row}

    def report() -> Report:
        sections = [
            main_table.method(trials, results, runner),
            main_table.accuracy(results, runner.quick),
            further.attention(results),
            further.cases(results),
            further.cold_start(results),
            further.added_paths(results),
        ]
        title = "MCRec, reproduced" + " (shortened)" * runner.quick
        return write_report(runner.rows.folder.parent, title, sections)

    runner.rows.folder.mkdir(parents=True, exist_ok=True)
    latest, missing = report(), [run for run in runs if run not in results]
    log.info(f"{len(runs) - len(missing)} of the {len(runs)} runs asked for are done already.")
    for run in missing if measure else ():
        results[run] = runner.row(run)
        latest = report()
    return latest
