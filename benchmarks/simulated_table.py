"""The table that everything.py times each feature on, in each form that a feature needs."""

from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pandas as pd
from scipy.special import expit

import plainscore as ps
from plainscore.publish.assignments.issuing import issue
from plainscore.publish.assignments.roster import read_class

WORDS = np.array(["", "Never", "Rarely", "Sometimes", "Often", "Always"], object)


class Table:
    """Simulated: ratings from 1 to 5 of three related traits, and an outcome that they predict."""

    def __init__(self, rows: int, items: int, folder: Path) -> None:
        self.folder, self.seed = folder, [rows, items]
        rng = self._rng(0)
        traits = 0.6 * rng.normal(size=(rows, 1)) + 0.8 * rng.normal(size=(rows, 3))
        lean = traits[:, np.arange(items) % 3] * rng.uniform(0.5, 1.3, items)
        lean += rng.normal(rng.normal(0, 0.5, items), size=lean.shape)
        self.X = pd.DataFrame(1 + np.digitize(lean, [-1.4, -0.4, 0.5, 1.5])).add_prefix("q")
        self.risk = expit(traits @ [1.1, 0.5, 0] - 1.3)
        self.y = pd.Series(rng.binomial(1, self.risk), name="y")
        self.grade = np.digitize(traits[:, 0] + rng.normal(0, 0.8, rows), [0, 1])
        self.age = pd.DataFrame({"age": rng.normal(48 + 4 * traits[:, 0], 9).round()})

    @cached_property
    def gapped(self) -> pd.DataFrame:
        """The ratings, of which 3% are missing."""
        return self.X.mask(self._rng(1).random(self.X.shape) < 0.03)

    @cached_property
    def file(self) -> Path:
        """The ratings, and then the outcome."""
        return self._written("ratings", self.X.assign(y=self.y))

    @cached_property
    def measurements(self) -> Path:
        """The ratings with noise, as if they were measured, and then the outcome."""
        return self._written("measurements", self._measured(self.X))

    @cached_property
    def incomplete_measurements(self) -> Path:
        """The same, with 3% missing."""
        return self._written("incomplete", self._measured(self.gapped))

    @cached_property
    def as_categories(self) -> Path:
        """A codebook that takes the ratings as five levels with no order."""
        entries = {"column": self.X.columns, "kind": "category", "answers": "1 | 2 | 3 | 4 | 5"}
        return self._written("categories", pd.DataFrame(entries))

    @cached_property
    def words(self) -> Path:
        """The same ratings in words."""
        return self._written("words", pd.DataFrame(WORDS[self.X], columns=self.X.columns))

    @cached_property
    def export(self) -> Path:
        """The ratings with gaps, beside an identifier and measurements."""
        gaps = self.gapped.astype("Int64")
        others = {
            "id": [f"R_{row:x}" for row in range(len(gaps))],
            "age": self.age["age"],
            "weight": self._rng(2).normal(75, 12, len(gaps)).round(3),
        }
        return self._written("export", gaps.assign(**others, y=self.y))

    @cached_property
    def studies(self) -> pd.DataFrame:
        """A study of a test for every twenty rows."""
        rng = self._rng(3)
        rates = expit(rng.normal([1.5, 1.2], 0.5, (len(self.X) // 20, 2)))
        tp, tn = rng.binomial([40, 160], rates).T
        return pd.DataFrame({"tp": tp, "fn": 40 - tp, "fp": 160 - tn, "tn": tn})

    @cached_property
    def studies_file(self) -> Path:
        return self._written("studies", self.studies)

    @cached_property
    def class_list(self) -> Path:
        """A student for every twenty rows."""
        ids = [f"s{number:04}" for number in range(len(self.X) // 20)]
        return self._written("class", pd.DataFrame({"id": ids, "name": ids}))

    @cached_property
    def handed_in(self) -> tuple[Path, Path]:
        """The key of an assignment, and a folder of its notebooks, unanswered."""
        out = self.new("out")
        return issue("I", read_class(self.class_list, None), self.new("seed"), out).key, out

    @cached_property
    def score(self) -> ps.Scorecard:
        return ps.load(self.saved_score(self.file))

    def saved_score(self, file: Path) -> Path:
        """A score of up to ten items, as this file spells them."""
        people = ps.read_table(file).filter(like="q").iloc[:500, :10].assign(y=self.y)
        sample = ps.code_answers(people, outcome="y", items="q*")
        ps.PointScore("ridge").fit(sample).save(self.folder / "score.json")
        return self.folder / "score.json"

    def new(self, name: str) -> Path:
        """A place for an output."""
        return Path(mkdtemp(dir=self.folder), name)

    def _measured(self, ratings: pd.DataFrame) -> pd.DataFrame:
        measured = 50 + 10 * ratings + self._rng(4).normal(0, 4, ratings.shape)
        return measured.round(1).join(self.y)

    def _rng(self, part: int) -> np.random.Generator:
        """Each part has its own draws, so it is the same whichever features are timed."""
        return np.random.default_rng([*self.seed, part])

    def _written(self, name: str, table: pd.DataFrame) -> Path:
        table.to_csv(self.folder / f"{name}.csv", index=False)
        return self.folder / f"{name}.csv"
