from dataclasses import replace

import numpy as np
import pytest

from hinkit.explain.path_sentences import describe_path
from hinkit.explain.phrases import Phrases
from hinkit.explain.ratings import Ratings
from hinkit.explain.stacked import StackedSteps
from hinkit.explain.term_sentences import TermSentences
from hinkit.explain.tracing import NONE
from hinkit.explain.walk_sentences import WalkSentences
from hinkit.models.user_batch import UserBatch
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


def told(rows, text, *ids, second=None):
    view = View(network_of(rows))
    path = parse_path(text, view.schema)
    walk = [int(view.network.numbers(k, [i])[0]) for k, i in zip(path.node_types, ids, strict=True)]
    own = [ids[1], second] if second else []
    numbers = np.array([view.network.items.find(own) if own else [NONE, NONE]], np.int64)
    sentences = WalkSentences(Phrases(view), StackedSteps(view), path)
    return sentences.tell(np.array([walk]), numbers, [" and ".join(own)])[0][0]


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


def test_a_target_that_only_has():
    rows = {replace(WATCHED, phrase="has"): [("Ann", "Up"), ("Bo", "Up"), ("Bo", "Heat")]}
    sentence = told(rows, "UMUM", "Ann", "Up", "Bo", "Heat")
    assert sentence == "you share Up with 1 other person who has this movie"


def test_two_of_the_users_items_share_a_sentence():
    assert told(ROWS, "UMUM", "Ann", "Collateral", "Bo", "Heat", second="Ronin") == (
        "you watched Collateral and Ronin, and 3 other people who watched one of them watched "
        "this movie too"
    )
    assert (
        told(ROWS, "UMGM", "Ann", "Collateral", "Crime", "Ronin", second="Heat")
        == "you watched Collateral and Heat, which also have the genre Crime"
    )


@pytest.mark.parametrize(
    ("relation", "does"),
    [
        (replace(WATCHED, phrase="added to the cart"), "added {} to the cart"),
        (replace(WATCHED, name="ADD_TO_WISH_LIST"), "added {} to wish list"),
        (replace(WATCHED, phrase="saved for later"), "saved {} for later"),
        (replace(WATCHED, phrase="wrote a review of"), "wrote a review of {}"),
        (replace(WATCHED, phrase="clicked on the movie"), "clicked on {}"),
        (replace(WATCHED, phrase="listened to"), "listened to {}"),
    ],
)
def test_the_item_stands_where_the_phrase_wants_it(relation, does):
    rows = {relation: [("Ann", "Up"), ("Bo", "Up"), ("Bo", "Heat")]}
    assert told(rows, "UMUM", "Ann", "Up", "Bo", "Heat") == (
        f"you {does.format('Up')}, like 1 other person who {does.format('this movie')}"
    )
    schema = network_of(rows).schema
    assert f"who {does.format('the same movie')} as you" in describe_path(
        parse_path("UMUM", schema), schema
    )


@pytest.mark.parametrize(
    ("name", "sentence"),
    [
        ("MEMBER_OF", "you are a member of Kino, like 1 other person who watched this movie"),
        ("HAS_CLUB", "you share the club Kino with 1 other person who watched this movie"),
        ("ON_CLUB", "you are on the club Kino, like 1 other person who watched this movie"),
    ],
)
def test_relations_named_after_their_types(name, sentence):
    member = NodeType("Member", "U")
    rows = {
        replace(WATCHED, source=member): [("Bo", "Heat")],
        Relation(name, member, NodeType("Club", "C")): [("Ann", "Kino"), ("Bo", "Kino")],
    }
    assert told(rows, "UCUM", "Ann", "Kino", "Bo", "Heat") == sentence


def fact(label, rows, name="WATCHED"):
    """Of Heat, to Ann."""
    view = View(network_of({replace(WATCHED, name=name): rows}))
    ann, phrases = UserBatch(view, view.network.users.find(["Ann"])), Phrases(view)
    (heat,), events = view.network.items.find(["Heat"]), ann.events(view.schema.target).occasions
    return TermSentences(phrases, Ratings.of(phrases)).tell(label, heat, "", 0, True, events).text


def test_popularity_counts_people_and_gives_only_a_good_mean():
    now, day = 1.7e9, 86400
    rows = [("Ann", "Up", now, 5), ("Bo", "Heat", now - 100 * day, 3), ("Cy", "Heat", now - day, 2)]
    rows += [("Cy", "Heat", now, 4), ("Di", "Heat", now - 8 * day, np.nan)]
    assert fact("popularity", rows, "RATED") == "3 people rated it, and it averages 3.5/5"
    rows += [(f"u{n}", "Heat", now - n * day, np.nan) for n in range(4)]
    people = "7 people rated it, 5 of them in the last 7 days"
    assert fact("popularity", rows, "RATED") == f"{people}, and it averages 3.5/5"
    assert fact("popularity", [*rows, ("Bo", "Heat", now - 99 * day, 1)], "RATED") == people
    assert fact("trend", [("Ann", "Up", 1), ("Bo", "Heat", 2)]) == "1 person watched it"


@pytest.mark.parametrize(
    ("name", "values", "top"),
    [
        ("RATED", [1, 1, 2, 4], 4),
        ("WATCHED", [5, 4, 4, 2], 5),
        ("WATCHED", [1, 1, 2, 5], None),
        ("WATCHED", [5, 5, 5, 5], None),
        ("LIKES", [900, 20, 5, 1], None),
        ("RATED", [np.nan] * 4, None),
    ],
)
def test_ratings_are_told_from_quantities(name, values, top):
    rows = [("Ann", f"m{n}", n, value) for n, value in enumerate(values)]
    ratings = Ratings.of(Phrases(View(network_of({replace(WATCHED, name=name): rows}))))
    assert (ratings and ratings.top) == top


@pytest.mark.parametrize(
    ("label", "rows", "words"),
    [
        ("repeat", [("Ann", 1, 2), ("Ann", 1, 1), ("Ann", 2, 1), ("Ann", 3, -1)], "it twice"),
        ("due", [("Ann", 0), ("Ann", 2500), ("Bo", 2501)], "2,500 steps apart; it has been 1 step"),
        ("due", [("Ann", np.nan), ("Ann", 0), ("Ann", 5), ("Bo", 7)], "it about every 5 steps"),
    ],
)
def test_facts_are_true_of_all_the_rows(label, rows, words):
    assert words in fact(label, [(user, "Heat", *rest) for user, *rest in rows])


@pytest.mark.parametrize("name", ["RATED", "LIKES"])
def test_one_star_is_never_liked(name):
    stars = [("Ann", "Gigli", 0, 1), ("Bo", "Gigli", 0, 1), ("Bo", "Heat", 0, 5)]
    sentence = told({replace(WATCHED, name=name): stars}, "UMUM", "Ann", "Gigli", "Bo", "Heat")
    assert sentence == "you rated Gigli, like 1 other person who rated this movie"
