"""arena doctor"""

import sys

import click


@click.command()
def doctor() -> None:
    """Show which protections and toolchains work on this machine."""
    from arena.report.doctor import print_diagnosis
    from arena.sandbox.selftest import self_test

    test = self_test()
    print_diagnosis(test)
    sys.exit(1 if test.problem else 0)
