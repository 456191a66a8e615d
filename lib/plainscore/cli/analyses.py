"""The three commands that go from a file to a result."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from plainscore.cli import options
from plainscore.cli.output import show
from plainscore.errors import InputError
from plainscore.files.writing import PAGE
from plainscore.options import each, option, quoted

if TYPE_CHECKING:
    from plainscore.questionnaire.sample import Sample
    from plainscore.reports.report import Report, Run

_LARGE_FILE = 500_000
_READING = (
    "missing",
    "yes",
    "no",
    "sheet",
    "skip_line",
    "rename",
    "decimal",
    "separator",
    "encoding",
)
_NOT_REPEATED = ("file", "as_json", "html", "jobs", "save")


@click.command(epilog=options.EPILOG)
@click.argument("file", type=options.FILE, required=False)
@options.outcome
@click.option(
    "--resamples",
    metavar="N",
    type=click.IntRange(2, 100_000),
    default=500,
    help="Bootstrap resamples.",
    show_default=True,
)
@click.option(
    "--tolerance",
    metavar="AUC",
    type=options.Share(0, 0.5),
    default=0.01,
    help="The AUC to give up for simplicity.",
    show_default=True,
)
@click.option(
    "--prevalence",
    metavar="SHARE",
    type=options.Share(0, 1, min_open=True, max_open=True),
    help="State risks for this share of cases, such as 0.05.",
)
@options.reading_and_output
@options.save
@options.jobs
@click.option("--example", is_flag=True, help="Use 233 simulated men in place of FILE.")
def score(
    resamples: int, tolerance: float, prevalence: float | None, example: bool, **given: Any
) -> None:
    """Find a simple points score, and its cost.

    \b
    Example:
      plainscore score export.csv --outcome diagnosis --items q1:q20 --html report.html
    """
    if example == (given["file"] is not None):
        raise click.UsageError("Give either a FILE or --example.")
    source = None
    if example:
        from plainscore.datasets.swiss import TWIN_FILE

        given |= {"file": TWIN_FILE, "outcome": given["outcome"] or "AUD"}
        source = "the simulated twin of Rousson et al.'s sample"

    def analyse(sample: "Sample", run: "Run") -> "Report":
        from plainscore.reports.score import ScoreReport

        return ScoreReport(sample, run, resamples, tolerance, prevalence)

    _run("score", analyse, source=source, **given)


@click.command(epilog=options.EPILOG)
@click.argument("file", type=options.FILE)
@options.outcome
@click.option("--max-rules", metavar="N", type=click.IntRange(1), help="The most rules to keep.")
@click.option(
    "--min-support",
    metavar="N",
    type=click.IntRange(2),
    default=2,
    help="The fewest people a rule must get right.",
    show_default=True,
)
@options.reading_and_output
@options.save
@options.jobs
def rules(max_rules: int | None, min_support: int, **given: Any) -> None:
    """Find a few if-then rules, and test them.

    \b
    Example:
      plainscore rules export.xlsx --outcome diagnosis --items "q*" --html report.html
    """

    def analyse(sample: "Sample", run: "Run") -> "Report":
        from plainscore.reports.rules import RulesReport

        return RulesReport(sample, run, min_support, max_rules)

    _run("rules", analyse, **given)


@click.command(epilog=options.EPILOG)
@click.argument("file", type=options.FILE)
@options.columns("--items", options.ITEMS_HELP)
@options.columns("--times", "A response time for each item, in the same order.")
@options.columns("--predictors", "Columns to regress the mean rating on.")
@click.option(
    "--reference",
    metavar="COL=VALUE",
    multiple=True,
    help="The category to compare the others with.",
)
@click.option(
    "--tree",
    metavar="NAME",
    type=click.Choice(["linear", "midpoint", "direction"]),
    default="linear",
    help="linear, midpoint or direction.",
    show_default=True,
)
@click.option("--one-trait", is_flag=True, help="One trait for the whole tree, not one a decision.")
@options.reading_and_output
def ratings(tree: str, one_trait: bool, reference: tuple[str, ...], **given: Any) -> None:
    """Turn ratings into fuzzy numbers, and regress them.

    \b
    Example:
      plainscore ratings export.sav --items q1:q14 --times t1:t14 --predictors age,sex
    """

    def analyse(sample: "Sample", run: "Run") -> "Report":
        from plainscore.reports.ratings import RatingsReport

        return RatingsReport(sample, run, tree, one_trait, reference)

    _run("ratings", analyse, **given)


def _run(
    use: Any,
    analyse: Callable[["Sample", "Run"], "Report"],
    file: Path,
    seed: int,
    as_json: bool,
    html: Path | None,
    jobs: int | None = None,
    save: Path | None = None,
    source: str | None = None,
    **given: Any,
) -> None:
    """Read, code, analyse, and only then write. Whatever can be refused is refused early."""
    if use != "ratings" and given["outcome"] is None:
        raise click.UsageError("Name the column to predict with --outcome.")
    inputs = [file, *filter(None, [given["codebook"]])]
    if html is not None:
        PAGE.check(html, inputs)
    if save is not None:
        from plainscore.questionnaire.saving import MODEL

        MODEL.check(save, inputs)
        if html is not None and html.resolve() == save.resolve():
            raise InputError("--save and --html name the same file. Give each its own.")
    # Figures go into a page, so no window may open.
    os.environ["MPLBACKEND"] = "agg"
    from plainscore.questionnaire.proposal import UnsettledError
    from plainscore.questionnaire.reading import read_table
    from plainscore.questionnaire.sample import code_answers

    reading = {name: given.pop(name) for name in _READING}
    coding = {name: value for name, value in given.items() if value != ()}
    _refuse_wide(file, reading, coding)
    table = read_table(file, keep_lines=True, most_rows=options.MOST_ROWS, **reading)
    try:
        sample = code_answers(table, use, **coding)
    except UnsettledError as error:
        if coding["codebook"] is not None:
            raise
        proposing = [
            "plainscore codebook",
            quoted(str(file)),
            *_typed(_READING),
            "--out codebook.csv",
        ]
        raise InputError(
            f"{error}\nOr settle it all in a spreadsheet. This proposes a codebook, to correct and "
            f"then give to --codebook:\n  {' '.join(proposing)}"
        ) from error

    from plainscore.reports.report import Run

    name = click.format_filename(file, shorten=True)
    report = analyse(
        sample, Run(source or name, _command(use, None if source else name), seed, jobs)
    )
    if html is not None:
        PAGE.write(html, report.to_html())
    if save is not None:
        report.model.save(save)
    if as_json:
        click.echo(report.to_json())
    else:
        show(report.summaries())
    if html is not None:
        click.echo(f"\nThe report is in {click.format_filename(html)}", err=True)
    if save is not None:
        click.echo(f"The model is in {click.format_filename(save)}", err=True)


def _refuse_wide(file: Path, reading: dict[str, Any], coding: dict[str, Any]) -> None:
    """Count the items in a large file's first rows, so that too many are refused at once."""
    from plainscore.questionnaire.reading import column_names
    from plainscore.questionnaire.selection import require_few, select_roles

    if coding["codebook"] or not file.is_file() or file.stat().st_size < _LARGE_FILE:
        return
    wanted = (coding.get(role) for role in ("items", "outcome", "times", "predictors"))
    try:
        items = select_roles(column_names(file, reading), *wanted)["items"]
    except InputError:
        return  # Other faults are judged on the whole file.
    require_few(items)


def _command(use: str, file_name: str | None) -> list[str]:
    """The words that repeat this command, without the folders of the user's machine."""
    names = [name for name in click.get_current_context().params if name not in _NOT_REPEATED]
    return ["plainscore", use, *([quoted(file_name)] if file_name else []), *_typed(names)]


def _typed(names: Iterable[str]) -> list[str]:
    """Those of these options that the user gave."""
    context, words = click.get_current_context(), []
    for name in names:
        if context.get_parameter_source(name) is ParameterSource.DEFAULT:
            continue
        value = context.params[name]
        if isinstance(value, dict):
            value = tuple({place: new} for place, new in value.items())
        elif isinstance(value, Path):
            value = value.name
        values = value if isinstance(value, tuple) else [value]
        words.append(option(name) if value is True else each(name, values))
    return words
