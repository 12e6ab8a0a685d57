"""Build data/genes.parquet, and bring data/housekeeping.txt to its symbols.

    python scripts/build_gene_table.py org.Hs.eg.sqlite

The database is in Bioconductor's org.Hs.eg.db (Debian: r-bioc-org.hs.eg.db), under extdata/.
"""

import sqlite3
import sys
from contextlib import closing

import pandas as pd

from precise_core.cohorts.genes import GENE_TABLE, updated_symbols
from precise_core.resources import DATA

QUERY = """
    SELECT CAST(gene_id AS INTEGER) AS entrez, symbol, gene_type = 'protein-coding' AS coding,
        _id IN (SELECT _id FROM chromosomes WHERE chromosome = 'MT') AS mitochondrial,
        (SELECT group_concat(ensembl_id, '|') FROM ensembl e WHERE e._id = g._id) AS ensembl,
        (SELECT group_concat(alias_symbol, '|') FROM alias a
            WHERE a._id = g._id AND alias_symbol != symbol) AS aliases
    FROM genes g JOIN gene_info USING (_id) JOIN genetype USING (_id)
    WHERE gene_type != 'biological-region'
    ORDER BY coding DESC, entrez
"""


def with_hgnc_mitochondria(genes: pd.DataFrame) -> pd.DataFrame:
    """NCBI says COX1 (alias MTCO1) where HGNC, and so most expression tables, say MT-CO1."""
    hgnc = "MT-" + genes["aliases"].str.extract(r"(?:^|\|)MT([A-Z0-9]+)(?:\||$)")[0]
    hgnc = hgnc.fillna(genes["symbol"].str.replace("TRN", "MT-T"))
    renamed = genes["mitochondrial"]
    return genes.assign(
        symbol=genes["symbol"].mask(renamed, hgnc),
        aliases=genes["aliases"].mask(renamed, genes["aliases"] + "|" + genes["symbol"]),
    )


def main(database: str) -> None:
    with closing(sqlite3.connect(database)) as connection:
        genes = pd.read_sql(QUERY, connection).fillna("")
    genes = genes.astype({"entrez": "int32", "coding": bool, "mitochondrial": bool})
    with_hgnc_mitochondria(genes).to_parquet(
        GENE_TABLE, index=False, compression="zstd", compression_level=19, use_dictionary=False
    )
    housekeeping = DATA / "housekeeping.txt"
    symbols = updated_symbols(housekeeping.read_text(encoding="utf-8").split())
    housekeeping.write_text("\n".join(sorted(set(symbols))) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
