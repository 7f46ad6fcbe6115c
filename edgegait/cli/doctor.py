"""edgegait doctor"""

from pathlib import Path

import click

from edgegait.cli.terminal import console, json_option, print_json, printable, wants_json

_STYLES = {"ok": "green", "note": "yellow", "problem": "bold red"}


@click.command("doctor")
@click.option("--model", type=click.Path(path_type=Path), help="Check this model, not the default.")
@json_option
def command(model: Path | None, as_json: bool) -> None:
    """Check the CPU, cameras, model and installation. Exits with 1 if there is a problem."""
    from edgegait.diagnosis import diagnose

    findings = list(diagnose(model))
    if wants_json(as_json):
        for finding in findings:
            print_json(finding._asdict())
    else:
        from rich.table import Column, Table
        from rich.text import Text

        table = Table.grid(Column(), Column(), Column(overflow="fold"), padding=(0, 2))
        for check, status, detail, fix in findings:
            table.add_row(Text(status, _STYLES[status]), check, printable(detail))
            if fix:
                table.add_row("", "", Text(f"fix: {fix}", "bold"))
        console().print(table)
    if any(finding.status == "problem" for finding in findings):
        raise click.exceptions.Exit(1)
