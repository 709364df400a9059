"""Objects as bytes, less the shared values that the other side has already."""

import io
import pickle
from collections.abc import Sequence
from typing import Any

import cloudpickle


class _Packer(cloudpickle.Pickler):
    places: dict[int, int]

    def persistent_id(self, value: Any) -> int | None:
        return self.places.get(id(value))


class _Unpacker(pickle.Unpickler):
    shared: Sequence[Any]

    def persistent_load(self, place: int) -> Any:
        return self.shared[place]


def pack(value: Any, shared: Sequence[Any]) -> bytes:
    file = io.BytesIO()
    packer = _Packer(file)
    packer.places = {id(one): place for place, one in enumerate(shared)}
    packer.dump(value)
    return file.getvalue()


def unpack(packed: bytes, shared: Sequence[Any]) -> Any:
    unpacker = _Unpacker(io.BytesIO(packed))
    unpacker.shared = shared
    return unpacker.load()
