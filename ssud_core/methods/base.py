"""What every method provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssud_core.base.arrays import Array
from ssud_core.decoding.decoders import Decoder, prim
from ssud_core.io.fitted import Fitted
from ssud_core.sentence import Sentence
from ssud_core.substitution.roles import Engine


@dataclass(frozen=True)
class Scored:
    sentence: Sentence
    matrices: Array
    """[k + 1, layers, words, words], with an axis of 1 where the method has no such option."""
    labels: NDArray[np.str_] | None = None
    """For a directed method: [dependent, head], or that for each k."""
    substitutes: Sequence[Sequence[tuple[int, str]]] = ()


class BaseScorer(ABC):
    is_costly = True
    """Whether its results are worth caching."""
    passes_a_word = 0
    """Roughly how often it runs the model for each word, substitutes aside."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.decode: Decoder = prim
        self.fitted: Fitted | None = None

    def record(self) -> dict[str, str | int]:
        """What an export says about the method, beyond its name and the model."""
        return {"weights": f"{self.fitted.digest}, fitted on {self.fitted.source}"} if self.fitted else {}

    def identity(self) -> Any:
        """Whatever else its scores depend on, for the cache."""
        return None

    @abstractmethod
    def score(self, sentences: Sequence[Sentence], k: int, depth: int) -> list[Scored]:
        """Scores for every k and layer up to these. Each sentence has a word that is not punctuation."""
