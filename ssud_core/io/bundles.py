"""Named arrays and a JSON header in one `.npz` file. Nothing is ever pickled."""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Bundle:
    facts: dict[str, Any]
    arrays: dict[str, NDArray[Any]]


def write_bundle(file: IO[bytes], bundle: Bundle) -> None:
    facts = np.frombuffer(json.dumps({**bundle.facts, "arrays": sorted(bundle.arrays)}).encode(), dtype=np.uint8)
    np.savez(file, facts=facts, allow_pickle=False, **bundle.arrays)


def read_bundle(path: Path) -> Bundle:
    """Raises ValueError for a file that is damaged or of another kind."""
    with path.open("rb") as file:
        try:
            # NumPy trusts an array's header and may stop short of the checksum.
            if zipfile.ZipFile(file).testzip() is not None:
                raise ValueError("wrong checksum")
            file.seek(0)
            arrays = dict(np.load(file, allow_pickle=False))
            facts = json.loads(arrays.pop("facts").tobytes())
            if sorted(arrays) != facts.pop("arrays"):
                raise ValueError("an array is missing")
        except Exception as error:  # damage can surface as almost anything in zipfile or NumPy
            raise ValueError(f"{path} is damaged or not a bundle of arrays") from error
    return Bundle(facts, arrays)
