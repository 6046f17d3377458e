"""Reading the next case's voxels while the reader looks at this one. Plain Python."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.study.plan import Item


class Prefetcher:
    """It holds one case at most, and outside the scene."""

    def __init__(self, read: Callable[[Item], list[Array]]) -> None:
        self._read = read
        self._thread = ThreadPoolExecutor(1)
        self._ahead: tuple[Item, Future[list[Array]]] | None = None

    @property
    def is_busy(self) -> bool:
        return bool(self._ahead and not self._ahead[1].done())

    def start(self, item: Item) -> None:
        if not self._ahead or self._ahead[0] is not item:
            self._ahead = item, self._thread.submit(self._read, item)

    def take(self, item: Item) -> list[Array]:
        ahead, self._ahead = self._ahead, None
        # A failure may have passed meanwhile, as when a share was away for a moment.
        return ahead[1].result() if ahead and ahead[0] is item and not ahead[1].exception() else self._read(item)

    def close(self) -> None:
        self._ahead = None
        self._thread.shutdown()
