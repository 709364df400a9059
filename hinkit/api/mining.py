"""Mining pairs of meta-paths."""

from hinkit.api.base import ApiBase


class Mining(ApiBase):
    pass
