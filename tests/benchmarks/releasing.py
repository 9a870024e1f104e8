"""Times an audit's stages on a million words, while a corrector works."""

import shutil

from tests.benchmarks import searching


def measure(home, report):
    copy = shutil.copytree(home, home.with_name("releasing"))
    for name, value in searching.step(copy, "audit", module="release_steps").items():
        report.note(name, value, ",.2f" if isinstance(value, float) else ",")
    shutil.rmtree(copy)
