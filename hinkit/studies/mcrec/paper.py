"""The figures that the paper prints in its main table."""

from hinkit.studies.mcrec.sets import SETS

METRICS = ("precision", "recall", "ndcg-hits")

# The three metrics at 10, for each of the sets in turn.
_TABLE = {
    "itemknn": (0.2578, 0.1536, 0.5692, 0.4160, 0.4513, 0.7981, 0.1386, 0.5421, 0.5378),
    "bpr": (0.3010, 0.1946, 0.6459, 0.4129, 0.4492, 0.8099, 0.1474, 0.5504, 0.5549),
    "mf": (0.3247, 0.2053, 0.6511, 0.4364, 0.4634, 0.7921, 0.1503, 0.5350, 0.5322),
    "neumf": (0.3293, 0.2090, 0.6587, 0.4540, 0.4678, 0.8104, 0.1504, 0.5857, 0.5713),
    "svdfeature-hete": (0.3171, 0.2021, 0.6445, 0.4576, 0.4841, 0.8290, 0.1404, 0.5613, 0.5289),
    "svdfeature-mp": (0.3109, 0.1929, 0.6536, 0.4391, 0.4651, 0.8116, 0.1524, 0.5932, 0.5974),
    "heters": (0.2485, 0.1674, 0.5967, 0.4276, 0.4489, 0.8026, 0.1423, 0.5613, 0.5600),
    "fmg-rank": (0.3256, 0.2165, 0.6682, 0.4630, 0.4916, 0.8263, 0.1538, 0.5951, 0.5861),
    "mcrec-rand": (0.3223, 0.2104, 0.6650, 0.4540, 0.4795, 0.8002, 0.1510, 0.5842, 0.5718),
    "mcrec-avg": (0.3270, 0.2111, 0.6631, 0.4645, 0.4914, 0.8311, 0.1595, 0.5933, 0.6021),
    "mcrec-mp": (0.3401, 0.2200, 0.6828, 0.4662, 0.4924, 0.8428, 0.1655, 0.6303, 0.6228),
    "mcrec": (0.3451, 0.2256, 0.6900, 0.4807, 0.5068, 0.8526, 0.1686, 0.6326, 0.6301),
}
PAPER_MODELS = tuple(_TABLE)


def published(name: str, model: str) -> dict[str, float]:
    """A model's figures on a set, or none if the paper lacks the model."""
    first = len(METRICS) * list(SETS).index(name)
    return dict(zip(METRICS, _TABLE.get(model, ())[first:], strict=False))
