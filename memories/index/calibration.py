"""A model's own noise, measured on prompts that need no memory.

Raw cosines have no stable threshold: one model puts unrelated texts at 0.1 and another at 0.8. In units of this
noise, one set of weights serves every model.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from uuid import UUID

import numpy as np

from memories.index.models import Space
from providers.embedders.base import Vectors

BACKGROUND_FILE = Path(__file__).parent / "data" / "background_prompts.txt"
NEAREST_SHARE = 0.05
# Further from an example than this, most prompts are about something else: of 869 pairs from 0.3 to 0.6 in our
# developers' libraries, 14 wanted the example's memory.
EXAMPLE_CLOSENESS = 0.6


@dataclass(frozen=True)
class Calibration:
    background: Vectors
    floor: float  # the mean cosine of two unrelated prompts
    scale: float  # and its standard deviation

    def above_noise(self, cosine: float) -> float:
        return (cosine - self.floor) / self.scale

    def closeness(self, cosine: float) -> float:
        """0 at the noise floor, and 1 for the same text."""
        return (cosine - self.floor) / (1 - self.floor)

    def cosine_at(self, closeness: float) -> float:
        return self.floor + closeness * (1 - self.floor)

    def hubnesses(self, vectors: Vectors) -> list[float]:
        """How close each view is to the background prompts nearest to it. High for one that resembles everything."""
        cosines = np.vecdot(vectors[:, None], self.background)  # a product of matrices would round by their sizes
        nearest = np.sort(cosines)[:, -int(len(self.background) * NEAREST_SHARE) :]
        return list(nearest.mean(axis=1).tolist())


@cache
def background_prompts() -> list[str]:
    return BACKGROUND_FILE.read_text(encoding="utf-8").splitlines()


def pack_background(vectors: Vectors) -> bytes:
    return vectors.astype("<f2").tobytes()


def calibration_of(space: Space) -> Calibration:
    return _calibration(space.uuid)


@lru_cache(maxsize=3)
def _calibration(space_uuid: UUID) -> Calibration:
    packed, dimension = Space.objects.values_list("background", "dimension").get(uuid=space_uuid)
    assert packed and dimension, "only an open space is calibrated"
    background = np.frombuffer(packed, "<f2").astype(np.float32).reshape(-1, dimension)
    noise = (background @ background.T)[np.triu_indices(len(background), 1)]
    return Calibration(background, float(noise.mean()), max(float(noise.std()), 1e-3))
