"""Export through the API in every format: as a new file, and into a file that was uploaded."""

from statistics import median

from corpora.formats import WRITABLE
from tests.benchmarks import scale_text
from tests.benchmarks.scale_stack import Visitor

WORDS = 300_000
FORMATS = [name for name in WRITABLE if name not in ("text", "xlsx")]


def _rate(visitor, upload, name):
    path = f"api:export?upload={upload['id']}&format={name}"
    return 1000 * upload["words"] / median(visitor.ask(path).milliseconds for _ in range(3))


def measure(stack, report, size):
    """The uploads have the tags of a weaker model, so the export changes some of them."""
    stack.prepare()
    for project, share in (("weak", size / 4), ("strong", size)):
        stack.run("import", project, scale_text.gold(stack.folder / "g.conllu", share), "--gold")
    stack.run("import", "weak", scale_text.write(stack.folder / "text.txt", WORDS * size, seed=1))
    for name in FORMATS:
        with (path := stack.folder / name).open("wb") as file:
            stack.run("export", "weak", "--without-gold", f"--format={name}", stdout=file)
        stack.run("import", "strong", path, f"--from={name}", "--allow-duplicates")
    admin, *_ = stack.step("add_people", 0)
    stack.start()
    weak, strong = (Visitor(stack, admin, project) for project in (1, 2))
    strong.wait()
    uploads = stack.step("uploads")
    ways = {
        "text as": lambda name: _rate(weak, uploads["text.txt"], name),
        "back into": lambda name: _rate(strong, uploads[name], name),
        "CoNLL-U as": lambda name: _rate(strong, uploads["conllu"], name),
    }
    for way, rate in ways.items():
        for name in FORMATS:
            report.check(f"export {way} {name}, words/s", rate(name), ",.0f", least=200_000)
