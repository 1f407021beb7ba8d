"""Outputs are checked before any work is done."""

import os
from collections.abc import Collection
from pathlib import Path

from ontolace.core.errors import InputError
from ontolace.core.files import path_of as path_of
from ontolace.exchange.formats import check_format

File = str | os.PathLike[str]


def output_file(output: File, *inputs: object, endings: Collection[str] = ()) -> Path:
    """Check that a file can be written and is no input. It is for mappings, unless it has ``endings``."""
    path = path_of(output)
    if path.is_dir():
        raise InputError(f"{path}: this is a folder; name a file in it")
    if not endings:
        check_format(path)
    elif path.suffix.lower() not in endings:
        raise InputError(f"{path}: end the name with {' or '.join(endings)}")
    _check_place(path)
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: this is not a regular file")
    files = [path_of(given) for given in inputs if isinstance(given, str | os.PathLike)]
    if path.exists() and any(given.exists() and path.samefile(given) for given in files):
        raise InputError(f"{path}: this is one of the inputs; name another output")
    return path


def file_to_edit(file: File) -> Path:
    """Check that a file is there, and can be replaced."""
    if not (path := path_of(file)).is_file():
        raise InputError(f"{path}: no such file")
    _check_place(path)
    return path


def output_folder(output: File) -> Path:
    """Check that a folder is new or empty, so that nothing in it can be lost."""
    path = path_of(output)
    _check_place(path)
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path}: name a folder that is new or empty")
    return path


def shared_folder(output: File) -> Path:
    """Check a folder that may hold files already, and make it if need be."""
    path = path_of(output)
    _check_place(path)
    if path.exists() and not path.is_dir():
        raise InputError(f"{path}: this is a file; name a folder")
    path.mkdir(exist_ok=True)
    return path


def _check_place(path: Path) -> None:
    folder = path.resolve().parent
    if not folder.is_dir():
        raise InputError(f"{path}: the folder {path.parent} does not exist")
    if not os.access(folder, os.W_OK | os.X_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise InputError(f"{path}: you have no permission to write there")
