import gzip
import json

import numpy as np
import pytest

from hinkit import InputError
from hinkit.ingest.recipes.amazon import read_products
from tests.ingest.edges import edges_of, ids_of

A, B, C, D = (f"B00000000{letter}" for letter in "ABCD")
# C has only one five-star review, and without C, cy has only one as well.
STARS = [("al", A, 5), ("al", B, 5), ("bo", A, 5), ("bo", B, 5), ("cy", A, 5), ("cy", C, 5)]
STARS += [("bo", C, 4), ("cy", B, 1)]
REVIEWS = "".join(
    json.dumps({"reviewerID": user, "asin": asin, "overall": float(stars), "unixReviewTime": 10**9})
    + "\n"
    for user, asin, stars in STARS
)
PRODUCTS = "".join(
    f"{product!r}\n"
    for product in (
        {"asin": D, "brand": "Unreviewed", "categories": [["Toys"]]},
        {
            "asin": A,
            "title": "Men's 5\" Hat &amp; Scarf",
            "brand": "Acme",
            "categories": [["Clothing, Shoes", "Hats"], ["Clothing, Shoes", "Men"]],
            "related": {"bought_together": [B, D], "also_bought": [C]},
        },
        {"price": 1.5, "asin": B, "categories": [[]], "related": {"also_viewed": [A]}},
        {"asin": C, "brand": "Cut"},
    )
)
FILES = {"reviews_Hats_5.json": REVIEWS, "meta_Hats.json": PRODUCTS}
PACKED = {f"{name}.gz": gzip.compress(text.encode()) for name, text in FILES.items()}


@pytest.mark.parametrize(
    "files",
    [
        PACKED,
        FILES | PACKED,
        {name: "\ufeff" + text.replace("\n", "\r\n\r\n") for name, text in FILES.items()},
        {name: text.replace("\n", "\r") for name, text in FILES.items()},
    ],
    ids=["packed", "both", "saved on Windows", "old line ends"],
)
def test_five_star_reviews_in_the_two_core(load, files):
    network, report = load("amazon-2014-paper", files, folder=".")
    pairs = [(user, asin, 10**9) for user in ("al", "bo") for asin in (A, B)]
    assert edges_of(network, "REVIEWED", "time") == pairs
    assert report.skipped["REVIEWED"] == {"not overall >= 5": 2, "outside the 2-core": 2}
    assert network.items.names.to_pylist() == ["Men's 5\" Hat & Scarf", B]
    assert edges_of(network, "IN_CATEGORY") == [(A, "Clothing, Shoes"), (A, "Hats"), (A, "Men")]
    assert edges_of(network, "BOUGHT_WITH") == [(A, B), (A, D)]
    assert ids_of(network, "Brand") == ["Acme"] and not report.warnings


def test_the_makers_image_features_give_visual_factors(load):
    with pytest.raises(InputError, match=r"image_features_Hats\.b' does not exist"):
        load("amazon-2014-visual", PACKED, folder=".")
    records = (
        asin.encode() + np.full(4096, n, "<f4").tobytes() for n, asin in enumerate([D, A, B])
    )
    network, _ = load(
        "amazon-2014-visual", {"image_features_Hats.b": b"".join(records)}, folder="."
    )
    assert sorted(look for _, look in edges_of(network, "HAS_LOOK")) == ["1", "2"]
    assert len(edges_of(network, "LEANS_TO_LOOK")) == 2


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("meta_Hats.json", PRODUCTS + "open('ran', 'w')\n", r"Line 5 of .*meta_Hats.*\"open\("),
        ("meta_Hats.json", f"{{'asin': '{A}', 'brand': 'Ac", "Line 1 .* not a product"),
        ("meta_Hats.json", f"{{'asin': '{A}', 'categories': 7}}", "categories"),
        ("meta_Hats.json", "{'asin': 'other'}", "describes none of the reviewed products"),
        ("reviews_Hats_5.json", REVIEWS + '{"asin": "x"}', "Line 9 .* `reviewerID`"),
        ("reviews_Hats_5.json", "<html>", "Line 1 .* not a review"),
        ("reviews_Hats_5.json", "", "holds no reviews"),
        ("reviews_Hats_5.json", PACKED["reviews_Hats_5.json.gz"][:-12], "cut short"),
        ("reviews_Toys_5.json", REVIEWS, "several sets"),
    ],
    ids=range(9),
)
def test_a_bad_line_or_file_is_named(load, tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        load("amazon-2014", FILES | {name: content}, folder=".")
    assert not (tmp_path / "ran").exists()


def test_missing_metadata_is_named(load):
    with pytest.raises(InputError, match=r"has no meta_Hats\.json\.gz"):
        load("amazon-2014", {"reviews_Hats_5.json": REVIEWS}, folder=".")


def test_the_makers_own_metadata(data):
    class Every:
        def __contains__(self, asin):
            return True

    products = read_products(data / "amazon-2014-sample/meta_Amazon_Instant_Video.json.gz", Every())
    assert products["asin"].nunique() == 30_648
    assert products["categories"].map(lambda names: "Amazon Instant Video" in names).all()
