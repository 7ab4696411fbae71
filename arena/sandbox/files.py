"""The Landlock rules: which files a process may read and write."""

from pathlib import Path

from arena.sandbox.command import Command


def open_ruleset(command: Command) -> int:
    """A descriptor of the command's rules, for the keeper to apply. The caller closes it."""
    from landlock import FSAccess, Ruleset  # imports only on Linux

    read_file = FSAccess.READ_FILE | FSAccess.EXECUTE
    read_folder = read_file | FSAccess.READ_DIR
    ruleset = Ruleset()
    for path in map(Path, (command.folder, *command.readable)):
        if path.exists():
            ruleset.allow(path, rules=read_folder if path.is_dir() else read_file)
    ruleset.allow("/dev/null", rules=FSAccess.READ_FILE | FSAccess.WRITE_FILE)
    if command.is_build:
        ruleset.allow(command.folder)
    descriptor: int = ruleset._fd  # the library can apply rules only to the process that built them
    return descriptor
