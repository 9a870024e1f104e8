from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm


@contextmanager
def progress_bar(title: str, *, hidden: bool = False) -> Iterator[Callable[[float], None]]:
    """Yields a function that takes the share done. Draws only on a terminal."""
    layout = "{desc}: {percentage:3.0f}% |{bar}| {elapsed}"
    with tqdm(total=1.0, desc=title, bar_format=layout, disable=hidden or None, leave=False) as bar:

        def show(done: float) -> None:
            bar.update(min(done, 1) - bar.n)

        yield show
