from dataclasses import replace

import pytest

from hinkit.explain.phrases import Phrases
from hinkit.explain.walk_sentences import tell_walk
from hinkit.network.notation import parse_path
from hinkit.network.schema import NodeType, Relation
from hinkit.network.view import View
from tests.support.networks import USER, network_of

MOVIE = NodeType("Movie", "M")
WATCHED = Relation("WATCHED", USER, MOVIE)
ROWS = {
    WATCHED: [
        ("Ann", "Collateral"),
        ("Bo", "Collateral"),
        ("Cy", "Collateral"),
        ("Bo", "Heat"),
        ("Cy", "Heat"),
        ("Cy", "Ronin"),
        ("Di", "Ronin"),
        ("Di", "Heat"),
    ],
    Relation("DIRECTED_BY", MOVIE, NodeType("Director", "D")): [
        ("Collateral", "Michael Mann"),
        ("Heat", "Michael Mann"),
    ],
    Relation("ACTED_IN", NodeType("Actor", "A"), MOVIE): [
        ("De Niro", "Heat"),
        ("De Niro", "Ronin"),
    ],
    Relation("HAS_GENRE", MOVIE, NodeType("Genre", "G")): [
        ("Collateral", "Crime"),
        ("Ronin", "Crime"),
    ],
    Relation("FRIEND_OF", USER, USER, symmetric=True): [("Ann", "Bo"), ("Ann", "Cy"), ("Cy", "Di")],
    Relation("LIVES_IN", USER, NodeType("City", "C")): [("Ann", "Oslo"), ("Di", "Oslo")],
}


def told(rows, text, *ids):
    view = View(network_of(rows))
    path = parse_path(text, view.schema)
    walk = [int(view.network.numbers(k, [i])[0]) for k, i in zip(path.node_types, ids, strict=True)]
    return tell_walk(Phrases(view), path, walk)


@pytest.mark.parametrize(
    ("path", "walk", "sentence"),
    [
        (
            "UMDM",
            "Collateral/Michael Mann/Heat",
            "you watched Collateral, also directed by Michael Mann",
        ),
        (
            "UMGM",
            "Collateral/Crime/Ronin",
            "you watched Collateral, which also has the genre Crime",
        ),
        (
            "UMUM",
            "Collateral/Bo/Heat",
            "you watched Collateral, like 2 other people who watched this movie",
        ),
        ("UUM", "Bo/Heat", "2 of your friends watched this movie"),
        ("UUUM", "Cy/Di/Ronin", "1 of your friends is a friend of someone who watched this movie"),
        (
            "UCUM",
            "Oslo/Di/Heat",
            "you live in the city Oslo, like 1 other person who watched this movie",
        ),
        (
            "UMGMAM",
            "Collateral/Crime/Ronin/De Niro/Heat",
            "you watched Collateral; Collateral and Ronin both have the genre Crime; "
            "De Niro acted in both Ronin and this movie",
        ),
        (
            "UMUMUM",
            "Collateral/Cy/Ronin/Di/Heat",
            "you watched Collateral, like 1 other person who watched Ronin; "
            "2 other people watched both Ronin and this movie",
        ),
        (
            "UMDMGM",
            "Collateral/Michael Mann/Collateral/Crime/Ronin",
            "you watched Collateral, which also has the genre Crime",
        ),
    ],
)
def test_sentences(path, walk, sentence):
    assert told(ROWS, path, "Ann", *walk.split("/")) == sentence


@pytest.mark.parametrize("name", ["RATED", "LIKES"])
def test_one_star_is_never_liked(name):
    stars = [("Ann", "Gigli", 0, 1), ("Bo", "Gigli", 0, 1), ("Bo", "Heat", 0, 5)]
    sentence = told({replace(WATCHED, name=name): stars}, "UMUM", "Ann", "Gigli", "Bo", "Heat")
    assert sentence == "you rated Gigli, like 1 other person who rated this movie"
