from collections import OrderedDict
from collections.abc import Callable, Hashable


class Recent[Value]:
    """Keeps the values that were last asked for. Unlike with `lru_cache`, a key need not be all that makes one."""

    def __init__(self, size: int) -> None:
        self._size, self._values = size, OrderedDict[Hashable, Value]()

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        value = self._values[key] = self._values.pop(key, None) or make()
        if len(self._values) > self._size:
            self._values.popitem(last=False)
        return value
