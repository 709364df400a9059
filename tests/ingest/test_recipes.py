import gzip
import io
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest

from hinkit.ingest.manifest.spec import manifest_schema, parse_manifest
from hinkit.ingest.recipes.catalogue import RECIPES, read_recipe
from hinkit.network.measures import Explainability
from hinkit.network.metapath import list_metapaths
from hinkit.network.notation import format_path
from hinkit.network.splits import split_pairs
from hinkit.network.view import View
from tests.ingest.edges import edges_of

MOVIELENS = {
    "ratings.csv": "userId,movieId,rating,timestamp\n1,1,4.0,964982703\n",
    "movies.csv": "movieId,title,genres\n1,A Film,Drama|War\n2,Another,(no genres listed)\n",
    "tags.csv": "userId,movieId,tag,timestamp\n1,1,Slow,964982800\n",
}


@pytest.mark.parametrize("name", sorted(set(RECIPES) - {"recbole"}))
def test_each_recipe_is_a_manifest_with_phrases(name):
    content = read_recipe(name)
    del content["recipe"]
    schema = manifest_schema(parse_manifest(content, name))
    assert all(relation.phrase for relation in schema.relations)


@pytest.mark.parametrize(
    ("name", "by_length", "targets"),
    [
        (
            "hetrec-movielens-stand-in",
            [1, 7, 9, 47, 73, 319, 569],
            "UVP UPUP UPGP UPAP UPDP UPTP UPVP UVUP",
        ),
        (
            "amazon-clothing-stand-in",
            [1, 6, 8, 35, 57, 208, 388],
            "UVP UPUP UPCP UPBP UPHP UPVP UVUP",
        ),
    ],
)
def test_the_papers_metapaths_and_targets(name, by_length, targets):
    content = read_recipe(name)
    del content["recipe"]
    schema = manifest_schema(parse_manifest(content, name))
    assert np.bincount([len(path) for path in list_metapaths(schema, 8)])[2:].tolist() == by_length
    assert [
        format_path(path, schema) for path in Explainability().targets(schema)
    ] == targets.split()
    assert "(V) is a stand-in" in schema.stand_ins


def test_the_help_lists_every_recipe(run):
    text = "".join(run("load", "--help").out.split())
    assert [name for name in RECIPES if name not in text] == []


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """The folder that a local server offers in place of the makers'."""
    served = tmp_path / "served"
    served.mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=served)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("HINKIT_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HINKIT_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield served
        server.shutdown()


def test_a_download_is_checked_cached_and_shows_its_terms(run, mirror):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in MOVIELENS.items():
            archive.writestr(f"ml-latest-small/{name}", text)
    file = mirror / "ml-latest-small.zip"
    absent = run("load", "ml-latest-small")
    assert absent.status == 1 and "404" in absent.err and "--from" in absent.err
    file.write_bytes(packed.getvalue()[:-30])
    assert "not a zip file" in run("load", "ml-latest-small").err
    file.write_bytes(packed.getvalue())
    first = run("load", "ml-latest-small", "--json")
    assert first.json["nodes"] == {"User": 1, "Movie": 2, "Genre": 2, "Tag": 1}
    assert "Terms: Research use" in first.err
    file.unlink()
    assert run("load", "ml-latest-small", "--json").json == first.json


def test_pgpr_files(load):
    lists = {
        "users": "ua\nub\n",
        "product": "p0\np1\n",
        "brand": "A &amp; B\n\n",
        "brand_p_b": "0\n1\n",
        "category": "Hats\nRed\n",
        "category_p_c": "\n0 1\n",
        "related_product": "x\np0\n",
        "bought_together_p_p": "\n1\n",
        "train": "1\t0\t5 6\n",
        "test": "0\t1\t7\n",
    }
    files = {f"{name}.txt.gz": gzip.compress(text.encode()) for name, text in lists.items()}
    network, _ = load("amazon-clothing", files, folder=".")
    assert edges_of(network, "REVIEWED") == [("ua", "p1"), ("ub", "p0")]
    assert edges_of(network, "MADE_BY") == [("p0", "A & B")]
    assert edges_of(network, "IN_CATEGORY") == [("p1", "Hats"), ("p1", "Red")]
    assert (len(network.edges), network.conventions.leak) == (3, None)
    paper, _ = load("amazon-clothing-paper", folder=".")
    assert edges_of(paper, "BOUGHT_WITH") == [("p1", "p0")]
    assert "overstated" in paper.conventions.leak


def test_recbole_files(load):
    tables = {
        "inter": "user_id:token,item_id:token\nu,1\nu,2\nv,3\n",
        "item": "item_id:token,title:token_seq,kind:token_seq,code:token\n"
        "1,A b,x y,k\n2,C,x y,l\n3,D,,m",
        "link": "item_id:token,entity_id:token\n1,e1\n2,e2\n3,e3\n",
        "kg": "head_id:token,relation_id:token,tail_id:token\n"
        + "".join(
            f"{item},book.book.written_by,{author}\n{author},book.author.works,{item}\n"
            for item, author in (("e1", "a1"), ("e2", "a2"), ("e3", "a1"))
        ),
    }
    files = {f"shop.{ending}": text.replace(",", "\t") for ending, text in tables.items()}
    network, _ = load("recbole", files, folder=".")
    assert [kind.name for kind in network.nodes] == ["User", "Item", "Kind", "Author"]
    assert network.items.names.to_pylist() == ["A b", "C", "D"]
    assert edges_of(network, "HAS_AUTHOR") == [("1", "a1"), ("3", "a1")]


def test_recbole_yelp_has_its_own_names(load):
    inter = "review_id:token\tuser_id:token\tbusiness_id:token\tstars:float\tdate:float\n"
    files = {"y.inter": f"{inter}r1\tu\tb\t4\t1500000000\n"}
    files["y.item"] = 'business_id:token\tbusiness_name:token_seq\nb\t"Joe" & Sons\n'
    network, _ = load("recbole", files, folder=".")
    assert edges_of(network, "INTERACTED_WITH", "value", "time") == [("u", "b", 4, 1.5e9)]
    assert network.items.names.to_pylist() == ['"Joe" & Sons']


def test_recbole_rows_with_the_label_0_are_no_clicks(load):
    files = {"m.inter": "user_id:token\titem_id:token\tlabel:float\nu\ta\t1\nu\tb\t0\nv\tb\t1\n"}
    network, report = load("recbole", files, folder=".")
    assert edges_of(network, "INTERACTED_WITH") == [("u", "a"), ("v", "b")]
    assert not len(network.also_seen)
    assert report.skipped == {"INTERACTED_WITH": {"not label:float > 0": 1}}


def test_recbole_amazon_has_quoted_tokens(load):
    kinds = [["Arts & Crafts", "Children's Books"]] * 2 + [["Toys, Games"]] * 2
    items = {"item_id:token": [*"abcd"], "title:token": ['12" Globe', "B", "C", "D"]}
    items["categories:token_seq"] = [str(each)[1:-1] for each in kinds]
    files = {"a.item": pd.DataFrame(items).to_csv(sep="\t", index=False)}
    files["a.inter"] = "user_id:token\titem_id:token\n" + "".join(f"u\t{i}\n" for i in "abcd")
    network, _ = load("recbole", files, folder=".")
    expected = [(item, kind) for item, own in zip("abcd", kinds, strict=True) for kind in own]
    assert edges_of(network, "HAS_CATEGORIES") == expected
    assert network.items.names[0].as_py() == '12" Globe'


def test_the_papers_training_view(load, data):
    network, _ = load("hetrec-movielens-paper", folder=data)
    train = split_pairs(View(network)).train
    nodes = {kind.code: train.linked_nodes(kind).sum() for kind in network.nodes}
    assert nodes == {"U": 1132, "P": 3767, "G": 19, "A": 53472, "D": 1672, "T": 5209}
    edges = {relation.target.code: len(train.edges(relation)) for relation in network.edges}
    assert edges == {"P": 20255, "G": 8861, "A": 97791, "D": 3756, "T": 43265}
    assert network.conventions.leak


def test_hetrec_training_tags_come_from_training_pairs(load, data):
    folder = data / "hetrec2011-movielens-2k"
    network, _ = load("hetrec-movielens", folder=folder)
    train = split_pairs(View(network)).train
    pairs = set(edges_of(network, "TAGGED", view=train))
    rows = map(str.split, (folder / "user_taggedmovies-timestamps.dat").read_text().splitlines())
    expected = {(movie, tag) for user, movie, tag, _ in rows if (user, movie) in pairs}
    assert set(edges_of(network, "HAS_TAG", view=train)) == expected


@pytest.mark.parametrize(
    ("name", "users", "items", "pairs"),
    [
        ("ml-latest-small", 610, 9742, 100_836),
        ("hetrec-lastfm", 1892, 17_632, 92_834),
        ("hin-movielens", 943, 1682, 100_000),
        ("hin-lastfm", 1892, 17_632, 92_834),
        ("hin-yelp", 16_239, 14_284, 198_397),
        ("hin-amazon", 6170, 2753, 195_791),
        ("amazon-clothing", 39_387, 23_033, 278_677),
        ("recbole", 943, 1682, 100_000),
    ],
)
def test_published_counts(load, data, name, users, items, pairs):
    network, report = load(name, folder=data)
    found = (len(network.users), len(network.items), len(network.edges[network.schema.target]))
    assert (found, report.warnings) == ((users, items, pairs), [])


def test_lastfm_has_tags_that_name_no_user_only_as_a_known_leak(load, tmp_path):
    for name in ("user_artist", "user_user(original)", "artist_tag"):
        (tmp_path / f"{name}.dat").write_text("1\t2\t3\n")
    plain, paper = (load(name, folder=tmp_path)[0] for name in ("hin-lastfm", "hin-lastfm-paper"))
    assert (len(plain.edges), plain.conventions.leak) == (2, None)
    assert len(paper.edges) == 3 and "overstated" in paper.conventions.leak
