"""Builds the API reference from the docstrings: `python docs/build_api.py [FOLDER]`."""

import inspect
import sys
from pathlib import Path

import pdoc

import hinkit

MODULES = [
    "hinkit",
    "hinkit.errors",
    "hinkit.api.results",
    "hinkit.api.embedding",
    "hinkit.explain.records",
    "hinkit.explain.reasons",
    "hinkit.evaluation.results",
    "hinkit.translation.results",
    "hinkit.translation.alignment",
    "hinkit.studies.report",
    "hinkit.network.network",
    "hinkit.network.view",
    "hinkit.models.base",
    "hinkit.models.user_batch",
    "hinkit.translation.base",
    "hinkit.web.server",
    "hinkit.web.app",
]
# Modules that are mostly internal show only these names.
PUBLIC = {
    "hinkit.errors": ["NotFoundError"],
    "hinkit.api.embedding": ["Embeddings"],
    "hinkit.explain.records": ["Recommendation", "Explanation", "WhyNot", "Lack"],
    "hinkit.explain.reasons": ["Reason"],
    "hinkit.studies.report": ["Report"],
    "hinkit.network.network": ["Network", "Nodes", "GraphOptions"],
    "hinkit.network.view": ["View"],
    "hinkit.models.base": ["Recommender", "Part", "Links", "Attended"],
    "hinkit.models.user_batch": ["UserBatch"],
    "hinkit.translation.base": ["Translator", "Proposal"],
    "hinkit.web.app": ["create_app"],
}


def build(folder: Path) -> None:
    for name, members in PUBLIC.items():
        pdoc.extract.load_module(name).__all__ = members
    # The package imports this on first use, where pdoc does not look.
    vars(hinkit)["Hinkit"] = hinkit.Hinkit
    # A method has its task's signature, in which the first parameter is the project.
    for _, method in inspect.getmembers(hinkit.Hinkit, inspect.isfunction):
        if task := getattr(method, "__wrapped__", None):
            signature = inspect.signature(task)
            project, *rest = signature.parameters.values()
            this = project.replace(name="self", annotation=project.empty)
            task.__signature__ = signature.replace(parameters=[this, *rest])
    hinkit.__doc__ += "\n\nSee also: " + ", ".join(f"`{name}`" for name in MODULES[1:]) + "."
    pdoc.render.configure(docformat="google", show_source=False)
    pdoc.pdoc(*MODULES, output_directory=folder)
    print(folder / "hinkit.html")


if __name__ == "__main__":
    build(Path(sys.argv[1] if sys.argv[1:] else "build/api"))
