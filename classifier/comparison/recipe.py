"""Naming a pipeline, without the slow imports that fitting one takes."""

from typing import NamedTuple


class Recipe(NamedTuple):
    """One of a comparison's pipelines, by the names of its parts."""

    algorithm: str
    resampler: str
    selector: str

    @property
    def name(self) -> str:
        return pipeline_name(self.algorithm, self.resampler)


def pipeline_name(algorithm: str, resampler: str) -> str:
    return f"{algorithm} + {resampler}"
