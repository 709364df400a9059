"""What other tasks need to know of the last mining, without importing the miner."""

from msgspec.structs import replace

from hinkit.api.project import Project
from hinkit.mining.settings import MiningSettings

PAIRS = "pairs"


def mining_settings(project: Project) -> MiningSettings:
    """Those of the last mining, or the defaults. A split by time goes when the times do."""
    settings = MiningSettings.build(project.settings_of(PAIRS))
    if settings.split in ("auto", "random"):
        return settings
    view = project.view
    has_times = view.edges(view.schema.target).has_times
    return settings if has_times else replace(settings, split="auto")
