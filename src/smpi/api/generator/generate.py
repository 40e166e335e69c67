"""Generates the sources that follow from the table of MPI calls.

generate.py TABLE_FOLDER BUILD_FOLDER
"""

import sys
from pathlib import Path

import c_entries
from table import read_table


def write(path: Path, text: str) -> None:
    """Leaves an unchanged file alone, so that make rebuilds no more than it must."""
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def main(table: Path, build: Path) -> None:
    chapters = read_table(table)
    write(build / "include/sluice/mpi_functions.h", c_entries.public_header(chapters))
    for chapter in chapters:
        write(build / f"generated/smpi/calls/{chapter.name}.h", c_entries.implementation_header(chapter))
        write(build / f"generated/smpi/entries/{chapter.name}.h", c_entries.entry_header(chapter))
        write(build / f"generated/smpi/entries/{chapter.name}.c", c_entries.entry_points(chapter))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
