"""`edgegait compile`."""

import platform
from pathlib import Path

import click

from edgegait.cli.terminal import json_option, print_json, printable, progress, wants_json


@click.command()
@click.argument("model")
@click.option(
    "--target",
    type=click.Choice(["native", "aarch64", "x86_64", "source"], case_sensitive=False),
    default="native",
    show_default=True,
    help="The CPU to compile for (aarch64 is a 64-bit Raspberry Pi), or source for a .tar.gz "
    "of C that builds anywhere with cc and make.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write.  [default: NAME.so, or NAME.tar.gz for source]",
)
@json_option
def command(model: str, target: str, output: Path | None, as_json: bool) -> None:
    """Compile MODEL (NAME.model, default, open or simulated) to run without XGBoost."""
    from edgegait.files import atomic_path
    from edgegait.model.toolchain import require_tools

    suffix = ".tar.gz" if target == "source" else ".so"
    output = output or Path(Path(model).stem + suffix)
    if not output.name.lower().endswith(suffix):
        raise click.UsageError(f"with --target {target}, the output's name must end in {suffix}")
    require_tools(model)

    from edgegait.model import compiler
    from edgegait.model.boosters import TrainedModel

    trained = TrainedModel.load(model)
    target = platform.machine() if target == "native" else target
    with atomic_path(output) as partial, progress(f"Compiling {model}"):
        if target == "source":
            partial.write_bytes(compiler.source_package(trained, output.name[: -len(suffix)]))
        else:
            partial.write_bytes(compiler.compile_model(trained, target))

    checked = compiler.runs_here(target)
    if wants_json(as_json):
        print_json({"path": str(output), "target": target, "checked": checked})
    elif target == "source":
        click.echo(printable(f"Wrote {output}. Unpack it on the device and run make in it."))
    else:
        check = "it agrees with XGBoost" if checked else "it cannot run here, so it is unchecked"
        click.echo(printable(f"Wrote {output} for {target}; {check}."))
