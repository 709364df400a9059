"""Looking at the network."""

from hinkit.api.base import ApiBase


class Querying(ApiBase):
    pass
