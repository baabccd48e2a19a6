"""Tie a test to what a chapter says and shows, so that neither can change without the other."""

from tests.chapters.running import cells


def quoter(name):
    """A function that asserts that each of some phrases is in the chapter's prose."""
    prose = "\n".join(cells(name, "markdown"))

    def says(*phrases):
        missing = [phrase for phrase in phrases if phrase not in prose]
        assert not missing, f"{name} does not say {missing}"

    return says


def offered(explorer, name):
    """The values of a control, and its default."""
    control = explorer.controls[name]
    values = list(control.options.values())
    return values, values[control.default]


def result(explorer, **changes):
    """The experiment's result at its default settings, but for these changes."""
    defaults = {name: offered(explorer, name)[1] for name in explorer.controls}
    return explorer.experiment(**defaults | {"seed": 1} | changes)


def drawn(plot, label):
    """The (x, y) rows of each line that bears this label, panel by panel."""
    panels = plot.layout.make_axes()
    plot.draw(*panels)
    return [line.get_xydata() for ax in panels for line in ax.lines if line.get_label() == label]
