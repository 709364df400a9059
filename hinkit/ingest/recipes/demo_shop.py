"""A small invented shop with planted tastes, for the demo and for trying things out."""

import numpy as np
import pandas as pd

from hinkit.core.arrays import Floats, NamedArrays
from hinkit.network.assemble import assemble
from hinkit.network.network import Network
from hinkit.network.schema import NodeType, Relation, Schema

_USER = NodeType("User", "U")
_PRODUCT = NodeType("Product", "P")
_BRAND = NodeType("Brand", "B")
_CATEGORY = NodeType("Category", "C")
_BOUGHT = Relation("BOUGHT", _USER, _PRODUCT, phrase="bought")
_MADE_BY = Relation("MADE_BY", _PRODUCT, _BRAND, phrase="is made by")
_IN_CATEGORY = Relation("IN_CATEGORY", _PRODUCT, _CATEGORY, phrase="is in the category")

# Each category's two brands and its goods. Rows 0 and 1 are related, as are 2 and 3, and so on.
_RANGE = {
    "Camping": ("Pinehollow Emberpeak", "Tent,Sleeping Bag,Camp Stove,Lantern,Hammock,Cool Box"),
    "Hiking": ("Screeline Fellmark", "Daypack,Trail Boots,Compass,Rain Shell,Poles,Flask"),
    "Coffee": ("Cremavale Dawnroast", "Grinder,Moka Pot,Dripper,Milk Jug,Tamper,Bean Jar"),
    "Baking": ("Crumbwell Ovenbird", "Loaf Tin,Rolling Pin,Whisk,Cake Stand,Sieve,Dough Bowl"),
    "Audio": ("Tonewick Bassfern", "Headphones,Turntable,Speaker,Amplifier,Earbuds,Radio"),
    "Photography": ("Lumenook Shutterby", "Tripod,Zoom Lens,Flash,Camera Bag,Filter,Strap"),
    "Running": ("Pacefinch Stridewell", "Road Shoes,Singlet,Stopwatch,Socks,Visor,Tights"),
    "Cycling": ("Spokeley Cogwren", "Helmet,Saddle,Floor Pump,Pannier,Bike Lock,Bell"),
    "Gardening": ("Loamworth Sproutly", "Trowel,Pruners,Hose,Seed Tray,Rake,Kneeler"),
    "Woodwork": ("Knotgrain Adzeworks", "Chisel,Hand Plane,Mallet,Clamp,Pull Saw,Rasp"),
    "Painting": ("Ochrely Sablewick", "Easel,Brush Set,Palette,Canvas,Gouache,Varnish"),
    "Stationery": ("Quillbrook Inkmoor", "Notebook,Fountain Pen,Planner,Ruler,Ink,Pencil Case"),
}
_EDITIONS = ("Classic", "Pro")
_CUSTOMERS = 400
_FIRST_DAY = pd.Timestamp("2024-01-01").timestamp()
_YEAR = 365 * 86_400


def demo_shop(seed: int = 0) -> Network:
    """Customers `1` to `400`, each drawn to two categories and loyal to a brand in both.

    Brands keep mostly to one category, which is why `UPCP` can stand in for `UPBPCP`.
    """
    rng = np.random.default_rng(seed)
    products = _catalogue(rng)
    customers = pd.DataFrame({"id": np.arange(1, _CUSTOMERS + 1).astype(str)})
    customers["name"] = "Customer " + customers["id"]
    appeal = rng.lognormal(0, 0.6, len(products))
    columns = {name: products[name].to_numpy(str) for name in products}
    drawn = [_orders(columns, appeal, rng) for _ in range(_CUSTOMERS)]
    bought, times = map(np.concatenate, zip(*drawn, strict=True))
    buyers = np.repeat(customers["id"].to_numpy(), [len(own) for own, _ in drawn])
    rows = {
        _BOUGHT: pd.DataFrame({"source": buyers, "target": bought, "time": times}),
        _MADE_BY: pd.DataFrame({"source": products["id"], "target": products["brand"]}),
        _IN_CATEGORY: pd.DataFrame({"source": products["id"], "target": products["category"]}),
    }
    schema = Schema((_USER, _PRODUCT, _BRAND, _CATEGORY), tuple(rows), _BOUGHT)
    return assemble(schema, rows, {_USER: customers, _PRODUCT: products})


def _catalogue(rng: np.random.Generator) -> pd.DataFrame:
    brands = [names.split() for names, _ in _RANGE.values()]
    rows = []
    for number, (category, (_, goods)) in enumerate(_RANGE.items()):
        for good in goods.split(","):
            rows += [
                (f"{brand} {good} {edition}", brand, category)
                for brand in brands[number]
                for edition in _EDITIONS
            ]
        for guest, good in zip(brands[number ^ 1], rng.permutation(goods.split(",")), strict=False):
            rows.append((f"{guest} {good}", guest, category))
    products = pd.DataFrame(rows, columns=["name", "brand", "category"])
    return products.assign(id=[f"p{number + 1}" for number in range(len(products))])


def _orders(
    products: NamedArrays, appeal: Floats, rng: np.random.Generator
) -> tuple[np.ndarray, Floats]:
    """What one customer bought, and when."""
    taste = np.ones(len(appeal))
    for category, pull in zip(rng.choice(list(_RANGE), 2, replace=False), (25, 8), strict=True):
        taste[products["category"] == category] *= pull
        taste[products["brand"] == rng.choice(_RANGE[category][0].split())] *= 3
    odds = taste * appeal
    size = rng.integers(6, 17)
    bought = rng.choice(products["id"], size, replace=False, p=odds / odds.sum())
    return bought, _FIRST_DAY + rng.integers(0, _YEAR, size)
