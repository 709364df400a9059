"""Loading a network."""

from hinkit.api.base import ApiBase


class Loading(ApiBase):
    pass
