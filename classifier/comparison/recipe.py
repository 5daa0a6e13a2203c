"""Naming a pipeline, without the slow imports that fitting one takes."""

from typing import NamedTuple

NO_RESAMPLING = "no resampling"
MIDPOINT = "Midpoint vote"
DESCENT = "Logistic regression without penalty"
FOREST = "Random forest of 100 trees"
# As study files of format 2 may name them.
FORMER_NAMES = {
    "Our midpoint vote": MIDPOINT,
    "Our logistic regression": DESCENT,
    "Our ID3 forest": FOREST,
}


class Recipe(NamedTuple):
    """One of a comparison's pipelines, by the names of its parts."""

    algorithm: str
    resampler: str
    selector: str

    @property
    def name(self) -> str:
        return pipeline_name(self.algorithm, self.resampler)

    def renamed(self) -> "Recipe":
        """Under today's names, if it comes from an older study file."""
        return self._replace(algorithm=FORMER_NAMES.get(self.algorithm, self.algorithm))


def pipeline_name(algorithm: str, resampler: str) -> str:
    return f"{algorithm} + {resampler}"


def short_name(pipeline: str) -> str:
    """For the reader, who need not be told of a step that was not taken."""
    return pipeline.removesuffix(pipeline_name("", NO_RESAMPLING))
