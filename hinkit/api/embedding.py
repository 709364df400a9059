"""Embedding the network."""

from hinkit.api.base import ApiBase


class Embedding(ApiBase):
    pass
