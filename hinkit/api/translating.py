"""Translating meta-paths."""

from hinkit.api.base import ApiBase


class Translating(ApiBase):
    pass
