"""The subcommands for assignments. Each imports what it needs, so that `--help` is quick."""

import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lessons_core.classroom.courses import ASSIGNMENTS, EXERCISES, course_of, is_course, shipped
from lessons_core.errors import InputError

if TYPE_CHECKING:
    from lessons_core.classroom.exercises import Name

    from .gradebook import Gradebook
    from .records import GradesFolder
    from .reports import Report
    from .roster import Roster

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_FOLDER = click.Path(file_okay=False, path_type=Path)
_SEED = click.IntRange(0)


def _course_option(default: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    def validate(_context: click.Context, _option: click.Parameter, folder: Path | None) -> Any:
        if folder and not is_course(folder):
            raise click.BadParameter(f"{folder} is not a course: it has no assignments/exercises/.")
        return folder and folder.resolve()

    text = f"The course's folder. [default: {default}, or else Hidden Causes]"
    return click.option("--course", type=_FOLDER, callback=validate, help=text)


def _gradebook_options(command: Callable[..., None]) -> Callable[..., None]:
    book = click.option("--gradebook", type=_FILE, help="An export from Canvas or Moodle to fill.")
    column = click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="[N=]TITLE",
        help='The gradebook\'s column for assignment N, if it is not called "Assignment N".',
    )
    roster = click.option("--roster", type=_FILE, help="A class list, if you give no gradebook.")
    return book(column(roster(command)))


def _assignments_option(purpose: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    text = f"{purpose}. [default: those graded last]"
    return click.option(
        "--assignment", "assignments", type=_assignment, metavar="N", multiple=True, help=text
    )


def _assignment(text: str) -> "Name":
    return int(text) if text.isdecimal() else text


def _own_notebook(context: click.Context, argument: click.Parameter, path: Path) -> Any:
    """JupyterLab's terminal opens in the course's folder, one above the assignments."""
    below = ASSIGNMENTS / path
    return _FILE.convert(below if below.exists() and not path.exists() else path, argument, context)


@click.command()
@click.argument("notebook", type=Path, callback=_own_notebook)
@_course_option("the one that NOTEBOOK lies in")
def check(notebook: Path, course: Path | None) -> None:
    """Run a saved assignment as the grader would. Exits with 1 unless every exercise passes.

    NOTEBOOK runs with no sandbox, so check only your own.
    """
    from .own_work import check_own_work

    course = course or course_of(notebook) or course_of(Path.cwd()) or shipped()
    verdicts, notes = check_own_work(notebook, course)
    earned, most = sum(each.earned for each in verdicts), sum(each.points for each in verdicts)
    _say(*map(str, verdicts), "", *notes, f"{earned:g} of {most:g} points for code.")
    if earned < most:
        raise SystemExit(1)


@click.command()
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=_FOLDER, required=True, help="Where grades are kept, run after run.")
@_gradebook_options
@_course_option("as in the last run, or the one that you are in")
@click.option(
    "--assignment",
    "due",
    type=_assignment,
    metavar="N",
    help="The one that is due, if students' zips hold several. [default: what most handed in]",
)
@click.option("--exercises", type=_FILE, help="A Python file of your own exercises.")
@click.option("--seed", type=_SEED, help="For the unseen cases. [default: random, then kept]")
@click.option(
    "--time-limit",
    type=click.FloatRange(0, 3600, min_open=True),
    default=10,
    show_default=True,
    help="Seconds for each exercise.",
)
@click.option("--jobs", type=click.IntRange(1), help="Notebooks at a time. [default: one a core]")
@click.option("--no-sandbox", is_flag=True, help="Give student code your files and your network.")
def grade(
    submissions: Path,
    out: Path,
    gradebook: Path | None,
    columns: tuple[str, ...],
    roster: Path | None,
    course: Path | None,
    due: "Name | None",
    exercises: Path | None,
    seed: int | None,
    time_limit: float,
    jobs: int | None,
    no_sandbox: bool,
) -> None:
    """Grade a folder or zip of notebooks: from Canvas or Moodle, or named after the students."""
    from joblib import cpu_count

    from . import sandbox
    from .adjustments import Adjustments
    from .batch import Grader
    from .choosing import choose_course
    from .records import GradesFolder
    from .reports import review, write_reports

    folder, (book, people) = GradesFolder(out), _open_lists(gradebook, columns, roster)
    review(folder)  # ties each mark to its answer before that is replaced, and shows a slip now
    chosen = choose_course(course or (Path(folder.course) if folder.course else None), submissions)
    folder.course = "" if chosen.folder == shipped().resolve() else str(chosen.folder)
    _say(f"The exercises are those of {chosen.folder}.")
    if exercises:
        from .private import add_private

        add_private(chosen, exercises)
    if due and due not in chosen.assignments:
        raise InputError(f"The course has no assignment {due}.")
    private = [each for each in (submissions, out, gradebook, roster, exercises) if each]
    data = chosen.data(private)
    hidden = [*private, chosen.folder, chosen.folder / EXERCISES]  # which may be a link
    launcher = sandbox.bare(data) if no_sandbox else sandbox.sandboxed(hidden, data)
    grader = Grader(folder, chosen, launcher, time_limit, jobs or cpu_count())
    try:
        notices = grader.grade(submissions, seed, due)
    except KeyboardInterrupt:
        if folder.records:
            write_reports(folder, None, ["Grading was interrupted, so some grades may be lacking."])
        _say("Interrupted. The grades so far are kept; run the same command to finish.")
        raise
    done = write_reports(folder, book, notices, people)
    Adjustments(out).start(done.grades)
    _conclude(done, out, folder.assignments)


@click.command()
@click.argument("out", type=_FOLDER)
@_gradebook_options
@_assignments_option("Which to enter in the gradebook")
def report(
    out: Path,
    gradebook: Path | None,
    columns: tuple[str, ...],
    roster: Path | None,
    assignments: "tuple[Name, ...]",
) -> None:
    """Carry whose.csv and adjustments.csv into the totals and pages in OUT. No notebook is run."""
    from .reports import write_reports

    folder = _graded(out, assignments)
    book, people = _open_lists(gradebook, columns, roster)
    _conclude(write_reports(folder, book, [], people), out, folder.assignments)


@click.command()
@click.argument("out", type=_FOLDER)
@_gradebook_options
@_assignments_option("Which to mark")
@click.option("--port", type=click.IntRange(1, 65535), default=8877, show_default=True)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
def mark(
    out: Path,
    gradebook: Path | None,
    columns: tuple[str, ...],
    roster: Path | None,
    assignments: "tuple[Name, ...]",
    port: int,
    no_browser: bool,
) -> None:
    """Mark the open answers in OUT in your browser. On Ctrl-C it does as `lessons report` does."""
    import webbrowser

    from .marking import Marking, MarkingServer
    from .reports import write_reports

    folder = _graded(out, assignments)
    book, people = _open_lists(gradebook, columns, roster)
    marking = Marking(out, Path(folder.course or shipped()), folder.assignments)
    with MarkingServer(marking, port) as server, suppress(KeyboardInterrupt):
        _say(f"Mark at {server.url}", "Marks are saved as you type. Press Ctrl-C here to finish.")
        if not no_browser:
            webbrowser.open(server.url)
        server.serve_forever()
    folder = _graded(out, tuple(folder.assignments))  # more may have been graded meanwhile
    _conclude(write_reports(folder, book, [], people), out, folder.assignments)


@click.command()
@click.argument("exercises", type=_FILE)
@click.option("--out", type=_FOLDER, required=True, help="A folder for the students' notebooks.")
@_course_option("the one that you are in")
def handout(exercises: Path, out: Path, course: Path | None) -> None:
    """Write assignments that include your own EXERCISES, without their solutions."""
    import nbformat

    from .choosing import choose_course
    from .private import handouts

    notebooks = handouts(choose_course(course), exercises).items()
    _write({name: f"{nbformat.writes(each)}\n".encode() for name, each in notebooks}, out)


@click.command()
@click.option("--out", type=_FOLDER, required=True, help="Your nbgrader course's folder.")
@click.option("--seed", type=_SEED, help="For the hidden tests. [default: random]")
@_course_option("the one that you are in")
def nbgrader(out: Path, seed: int | None, course: Path | None) -> None:
    """Write the assignments as nbgrader sources, with solutions and hidden tests."""
    from secrets import randbits

    from .choosing import choose_course
    from .nbgrader_export import sources

    _write(sources(choose_course(course), randbits(63) if seed is None else seed), out)


COMMANDS = [check, grade, mark, report, handout, nbgrader]


def _graded(out: Path, assignments: "tuple[Name, ...]") -> "GradesFolder":
    from .records import GradesFolder

    folder = GradesFolder(out)
    graded = {each.assignment for each in folder.records.values()}
    if not graded or not graded.issuperset(assignments):
        raise InputError(f"{out} does not hold those grades yet. Run `lessons grade` first.")
    folder.assignments = list(dict.fromkeys(assignments)) or folder.assignments
    return folder


def _open_lists(
    gradebook: Path | None, columns: tuple[str, ...], roster: Path | None
) -> "tuple[Gradebook | None, Roster | None]":
    from .gradebook import Gradebook
    from .roster import read_roster

    if columns and not gradebook:
        raise click.UsageError("--column needs --gradebook.")
    if gradebook and roster:
        raise click.UsageError("The gradebook is the roster. Give only one of them.")
    book = Gradebook(gradebook, columns) if gradebook else None
    return book, read_roster(roster) if roster else None


def _write(files: dict[str, bytes], out: Path) -> None:
    from lessons_core.data.writing import write_atomically

    if present := [name for name in files if (out / name).exists()]:
        raise InputError(f"{out / present[0]} exists. Move it away, or choose another folder.")
    for name, content in files.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(out / name, content)
        if name.endswith(".ipynb"):
            _say(f"Wrote {out / name}")


def _conclude(done: "Report", out: Path, assignments: "list[Name]") -> None:
    grades = [each for each in done.grades if each.record.assignment in (*assignments, None)]
    for each in grades:
        status = [] if each.record.status == "graded" else [f"{each.record.status}."]
        if remarks := status + each.record.notes:
            _say(f"{each.student}: {' '.join(remarks)}")
    statuses = Counter(each.record.status for each in grades).most_common()
    _say(*done.notices, ", ".join(f"{count} {status}" for status, count in statuses) + ".")
    if waiting := sum(len(each.unmarked) for each in grades):
        _say(f'Open answers still to mark, and not yet in a score: {waiting}. lessons mark "{out}"')
    if done.queries:
        _say(*(f"{each.record.file}: {each.text}" for each in done.queries[:20]))
        _say(f"Files to settle in {out / 'whose.csv'}: {len(done.queries)}. Then: lessons report")
    _say(f"See {out / 'summary.html'} and {out / 'grades.csv'}.")
    if done.complaints:
        raise InputError("\n".join(done.complaints))


def _say(*lines: str) -> None:
    """Print, without letting a student's text steer the terminal or upset its encoding."""
    encoding = sys.stdout.encoding or "utf-8"
    for line in lines:
        shown = "".join(c if c.isprintable() or c == "\n" else "?" for c in line)
        click.echo(shown.encode(encoding, "replace").decode(encoding))
