import numpy as np
import pytest

USERS, ITEMS = 30, 40


@pytest.fixture(scope="session")
def sets(tmp_path_factory):
    """Made-up data in the files of the MovieLens and Yelp sets. There is no LastFM."""
    folder, rng = tmp_path_factory.mktemp("sets"), np.random.default_rng(0)
    users, items = range(1, USERS + 1), range(1, ITEMS + 1)
    own = {user: rng.choice(items[user % 2 :: 2], 10, replace=False) for user in users}
    ratings = [(user, item, 5, 9 * 10**8 + item) for user in users for item in own[user]]
    of_users, of_items = ([(node, node % 2 + 1) for node in nodes] for nodes in (users, items))
    files = {
        "movielens/user_movie.dat": ratings,
        "movielens/movie_genre.dat": of_items,
        "movielens/user_age.dat": of_users,
        "movielens/user_occupation.dat": of_users,
        "split/ml-100k.test.rating": [(user, *own[user][:2]) for user in users],
        "yelp/user_business.dat": [row[:3] for row in ratings],
        "yelp/user_user.dat": [(user, user + 2) for user in users[:-2]],
        "yelp/user_compliment.dat": of_users,
        "yelp/business_category.dat": of_items,
        "yelp/business_city.dat": of_items,
    }
    for name, rows in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return folder


@pytest.fixture(scope="session")
def tagged(tmp_path_factory):
    """Made-up data in the files of HetRec's MovieLens. There is no Amazon."""
    folder, rng = tmp_path_factory.mktemp("tagged"), np.random.default_rng(0)
    movies = range(150)
    taggings = [
        (user, movie, 1, 10**12 + rng.integers(10**9))
        for user in range(USERS)
        for movie in rng.choice(movies[user % 3 :: 3], 10 + user // 3, replace=False)
    ]
    files = {
        "movies.dat": ("id title", [(m, f"Movie {m}") for m in movies]),
        "movie_genres.dat": ("movieID genre", [(m, f"genre {m % 3}") for m in movies]),
        "movie_actors.dat": ("movieID actorID actorName", [(m, m % 21, "A") for m in movies]),
        "movie_directors.dat": (
            "movieID directorID directorName",
            [(m, m // 5, "D") for m in movies],
        ),
        "movie_tags.dat": ("movieID tagID", [(m, m % 11) for m in movies]),
        "tags.dat": ("id value", [(tag, f"tag {tag}") for tag in range(11)]),
        "user_taggedmovies-timestamps.dat": ("userID movieID tagID timestamp", taggings),
    }
    for name, (header, rows) in files.items():
        lines = ("\t".join(map(str, row)) + "\n" for row in (header.split(), *rows))
        (folder / name).write_text("".join(lines))
    return folder
