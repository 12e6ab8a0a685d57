"""How many factors and vectors to use: the published numbers, cut to what the cohorts hold."""

from typing import NamedTuple

from precise_core.study import AlignmentOptions


class Counts(NamedTuple):
    source_factors: int
    target_factors: int
    vectors: int

    def within(self, source_rank: int, target_rank: int) -> "Counts":
        source = min(self.source_factors, source_rank)
        target = min(self.target_factors, target_rank)
        return Counts(source, target, min(self.vectors, source, target))

    def as_options(self) -> dict[str, int]:
        return dict(zip(("n_factors", "n_target_factors", "n_vectors"), self, strict=True))

    def __str__(self) -> str:
        return (
            f"{self.source_factors} source and {self.target_factors} target factors, "
            f"{self.vectors} vector{'s' * (self.vectors != 1)}"
        )


PRECISE_COUNTS = Counts(70, 70, 40)
TRANSACT_COUNTS = Counts(70, 150, 30)


def requested_counts(options: AlignmentOptions) -> Counts:
    """`n_factors` holds for the target too unless that has its own."""
    published = PRECISE_COUNTS if options.kernel == "linear" else TRANSACT_COUNTS
    return Counts(
        options.n_factors or published.source_factors,
        options.n_target_factors or options.n_factors or published.target_factors,
        options.n_vectors or published.vectors,
    )


def factor_stock(kernel: str) -> int:
    """Components are found this many at a time, so that a change of counts finds them ready."""
    return 100 if kernel == "linear" else 200


def scales_genes(options: AlignmentOptions) -> bool:
    """PRECISE leaves the genes' variances alone and TRANSACT evens them, unless told otherwise."""
    return options.kernel != "linear" if options.scale_genes is None else options.scale_genes
