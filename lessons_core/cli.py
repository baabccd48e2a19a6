"""The `lessons` command."""

import click


@click.group()
@click.version_option(package_name="hidden-causes")
def main() -> None:
    """Hidden Causes: from Bayes' rule to a speech recognizer."""
