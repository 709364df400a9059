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
