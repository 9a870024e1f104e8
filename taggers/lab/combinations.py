"""Finding the members, and the way to combine them, that suit a corpus best."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from taggers.arrays import Bools
from taggers.crossing import sample
from taggers.lab.contest import Contest, Result
from taggers.lab.corpus import Corpus, sentences_of
from taggers.lab.experiment import Experiment, Setting, members_setting, recipe_of, setting
from taggers.lab.report import Cell, Kind, Plot, Report, Table
from taggers.lab.scoring import LEVEL_COLUMNS, SIGNIFICANT, levels_of, mcnemar, right_by_level
from taggers.lab.splitting import fixed_split
from taggers.progress import Progress, steps, within
from taggers.recipe import COMBINATIONS, Recipe
from taggers.sentence import word_count

# A member has to add this much accuracy to be worth its time.
_PRICE = 3e-4
# The search goes no further, which bounds its time. All members together are tried anyway.
_MOST_MEMBERS = 4
_USUAL = ("crf", "net", "hmm", "memory", "adaboost", "maxent-feedback", "brill")
_AGAINST_BEST, _AGAINST_IN_USE = "p, best member", "p, in use"
_COLUMNS: dict[str, Kind] = {
    **LEVEL_COLUMNS,
    "On the folds": "accuracy",
    _AGAINST_BEST: "chance",
    _AGAINST_IN_USE: "chance",
    "Training, s": "decimal",
    "Words a second": "number",
}


@dataclass(frozen=True)
class Settings:
    members: tuple[str, ...] = members_setting(_USUAL, help="Those in use always take part.")
    words: int = setting(
        60_000,
        Setting(
            "Words to learn from, at most",
            "A larger corpus is sampled evenly. The time grows with this number.",
            least=1000,
            most=250_000,
        ),
    )


def _worth(contest: Contest, recipe: Recipe) -> float:
    return contest.crossed(recipe) - _PRICE * len(recipe.members)


def _search(
    contest: Contest, start: Recipe, among: Sequence[str], way: str, progress: Progress
) -> Recipe:
    """Add the member that helps most, again and again, and give the best stage."""
    stages = [replace(start, combination=way)]
    for size in range(1, min(_MOST_MEMBERS, len(among))):
        chosen, larger = stages[-1].members, []
        for name in (name for name in among if name not in chosen):
            progress(size / _MOST_MEMBERS)
            recipe = replace(start, members=(*chosen, name), combination=way)
            larger.append((contest.crossed(recipe), recipe))
        stages.append(max(larger, key=lambda pair: pair[0])[1])
    return max(stages, key=partial(_worth, contest))


def _entrants(
    contest: Contest, singles: list[Recipe], in_use: Recipe, progress: Progress
) -> dict[Recipe, str]:
    """The combinations to test, with their names."""
    everyone = tuple(recipe.members[0] for recipe in singles)
    start, names = max(singles, key=contest.crossed), {}
    for way, step in zip(COMBINATIONS, steps(progress, len(COMBINATIONS)), strict=True):
        found = _search(contest, start, everyone, way, step)
        names[replace(in_use, members=everyone, combination=way)] = (
            f"All: {COMBINATIONS[way].title}"
        )
        names.setdefault(found, found.title)
    names = {recipe: name for recipe, name in names.items() if recipe not in singles}
    return names if in_use in singles else names | {in_use: in_use.title}


def _summary(
    name: str, best: Recipe, in_use: Recipe, right: dict[Recipe, Bools]
) -> tuple[str, bool]:
    """The finding, and whether `best` is really better."""
    ours, theirs = right[best][0], right[in_use][0]
    if best == in_use:
        return (
            f"Nothing beats the recipe in use, {best.title}, with {ours.mean():.2%} right.",
            False,
        )
    chance = mcnemar(ours, theirs)
    better = bool(ours.sum() > theirs.sum() and chance < SIGNIFICANT)
    verdict = "That is a real gain." if better else "That is no clear gain: keep the one in use."
    return (
        f"“{name}” did best on the folds. It gets {ours.mean():.2%} of {len(ours):,} test "
        f"words right, against {theirs.mean():.2%} for the recipe in use. {verdict}"
    ), better


def _plots(
    names: dict[Recipe, str], results: dict[Recipe, Result], right: dict[Recipe, Bools]
) -> list[Plot]:
    def plot(name: str, title: str, unit: str, seconds: dict[Recipe, float]) -> Plot:
        points: dict[str, Sequence[tuple[float, float]]] = {
            names[x]: [(max(s, 0.01), float(right[x][0].mean()))] for x, s in seconds.items()
        }
        return Plot(name, f"Accuracy against {title} time", unit, points, log_x=True, joined=False)

    training = {recipe: x.training_seconds for recipe, x in results.items()}
    tagging = {recipe: x.tagging_seconds / len(x.tags) * 1e6 for recipe, x in results.items()}
    return [
        plot("training-time", "training", "Seconds of training", training),
        plot("tagging-time", "tagging", "Seconds for a million words", tagging),
    ]


def run(corpus: Corpus, settings: Settings, progress: Progress) -> Report:
    split, in_use = fixed_split(corpus), replace(corpus.recipe, self_training="")
    learn_from, gold = sample(split.learn_from, settings.words), sentences_of(split.test_on)
    everyone = Recipe((*settings.members, *in_use.members)).members
    contest = Contest(everyone, corpus, learn_from, gold, within(progress, 0, 0.8))
    singles = [replace(in_use, members=(name,), combination="mean") for name in everyone]
    combinations = _entrants(contest, singles, in_use, within(progress, 0.8, 0.95))
    names = {recipe: recipe.title for recipe in singles} | combinations
    names[in_use] += ", in use"
    results, right, levels = {}, {}, levels_of(corpus)
    for number, recipe in enumerate(names):
        progress(0.95 + 0.05 * number / len(names))
        results[recipe] = contest.tested(recipe)
        right[recipe] = right_by_level(results[recipe].tags, gold, levels)
    best_member = max(singles, key=lambda recipe: int(right[recipe][0].sum()))

    def row(recipe: Recipe) -> list[Cell]:
        (tags, training, tagging), own = results[recipe], right[recipe]
        chances = [
            None if x == recipe else mcnemar(own[0], right[x][0]) for x in (best_member, in_use)
        ]
        figures = [*own.mean(axis=1).tolist(), contest.crossed(recipe), *chances]
        return [names[recipe], *figures, training, round(len(tags) / max(tagging, 1e-6))]

    best = max([in_use, *names], key=partial(_worth, contest))
    summary, better = _summary(names[best], best, in_use, right)
    learned = word_count(learn_from)
    method = (
        f"Trained on {learned:,} words, without an encoder or self-training. Combinations were "
        f"chosen on {contest.held_out_words:,} of those, in folds, and never on the test words. "
        "A p under 0.05 (McNemar's test) means that the difference is hardly luck. Times are of "
        "one core, for tags alone."
    )
    tables = [
        Table(
            "combinations",
            "Combinations",
            {"Recipe": "text", **_COLUMNS},
            [*map(row, combinations)],
            method,
        ),
        Table("members", "Members alone", {"Recipe": "text", **_COLUMNS}, [*map(row, singles)]),
    ]
    proposal = recipe_of(corpus, best.members, best.combination)
    return Report(summary, [*tables, *_plots(names, results, right)], proposal if better else None)


COMBINATION = Experiment(
    "combinations",
    "Find the best combination",
    "Tries members on your checked text, alone and combined in four ways, and shows accuracy "
    "against time. Takes some minutes.",
    Settings,
    run,
)
