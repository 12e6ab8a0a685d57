"""Small invented files in the layouts that the public sources document."""

import gzip
import io
from functools import cache
from itertools import zip_longest

import numpy as np
import pandas as pd

from precise_core.cohorts.genes import GENE_TABLE
from precise_core.formats.downloads.catalogue import find_sources, platform_file

N_GENES = 400


@cache
def genes():
    """Real identifiers, so that the readers know them: `symbol`, `entrez` and `ensembl`."""
    table = pd.read_parquet(GENE_TABLE)
    usable = table["coding"] & ~table["mitochondrial"] & table["ensembl"].str.fullmatch(r"ENSG\d+")
    return table[usable].drop_duplicates("ensembl", keep=False).head(N_GENES)


def log_values(samples, seed=0):
    """Genes x samples."""
    rng = np.random.default_rng(seed)
    values = rng.uniform(3, 11, (N_GENES, 1)) + rng.normal(0, 0.6, (N_GENES, len(samples)))
    return pd.DataFrame(values.round(3), genes()["symbol"].to_numpy(), samples)


def _csv(table, **options):
    return table.to_csv(lineterminator="\n", **options).encode()


def _tsv(table, **options):
    return _csv(table, sep="\t", **options)


def _packed(content):
    return gzip.compress(content, mtime=0)


def _workbook(sheets):
    content = io.BytesIO()
    with pd.ExcelWriter(content, engine="openpyxl") as book:
        for name, table in sheets.items():
            table.to_excel(book, sheet_name=name, index=False)
    return content.getvalue()


GDSC_LINES = [str(900_000 + number) for number in range(30)]


def gdsc():
    expression = log_values([*GDSC_LINES, GDSC_LINES[0]])
    expression.index = pd.Index(genes()["ensembl"], name="ensembl_gene")

    def screen(name, drugs):
        rows = [
            {
                "DATASET": name,
                "NLME_RESULT_ID": 1,
                "NLME_CURVE_ID": 100 * drug_id + place,
                "COSMIC_ID": line,
                "CELL_LINE_NAME": f"LINE-{place}",
                "SANGER_MODEL_ID": f"SIDM{place:05}",
                "TCGA_DESC": "BRCA",
                "DRUG_ID": drug_id,
                "DRUG_NAME": drug,
                "PUTATIVE_TARGET": "Target",
                "PATHWAY_NAME": "Pathway",
                "COMPANY_ID": 1046,
                "WEBRELEASE": "Y",
                "MIN_CONC": 0.01,
                "MAX_CONC": 10,
                "LN_IC50": place / 5 - 2,
                "AUC": 0.5 + place / 100,
                "RMSE": 0.05,
                "Z_SCORE": place / 10,
            }
            for drug_id, drug in drugs.items()
            for place, line in enumerate(GDSC_LINES)
        ]
        return _csv(pd.DataFrame(rows), index=False)

    details = pd.DataFrame(
        {
            "Sample Name": [*(f"LINE-{place}" for place in range(30)), "TOTAL:"],
            "COSMIC identifier": [*map(int, GDSC_LINES), 30],
            "GDSC\nTissue descriptor 1": [*["breast", "skin", "lung_NSCLC"] * 10, None],
            "GDSC\nTissue\ndescriptor 2": [*["breast", "melanoma", "lung_adeno"] * 10, None],
            "Cancer Type\n(matching TCGA label)": [*["BRCA", "SKCM", "LUAD"] * 10, None],
        }
    )
    compounds = (
        "DRUG_ID,SCREENING_SITE,DRUG_NAME,SYNONYMS,TARGET,TARGET_PATHWAY\n"
        '1007,SANGER,Docetaxel ,"Taxotere, RP-56976",Microtubules,Mitosis\n'
        "119,MGH,Lapatinib,Tykerb,ERBB2,RTK signaling\n"
    )
    other_sheet = pd.DataFrame({"Line": ["LINE-0"], "COSMIC_ID": [900_000]})
    return {
        "expression": _packed(_tsv(expression)),
        "GDSC1": screen("GDSC1", {1007: "Docetaxel", 119: "Lapatinib", 1372: "Trametinib"}),
        "GDSC2": screen("GDSC2", {1007: "Docetaxel", 1819: "Docetaxel"}),
        "samples": _workbook(
            {"Cell line details": details, "COSMIC tissue classification": other_sheet}
        ),
        "drugs": compounds.encode(),
    }


DEPMAP_MODELS = [f"ACH-{number:06}" for number in range(1, 13)]


def depmap():
    labels = genes()["symbol"] + " (" + genes()["entrez"].astype(str) + ")"
    expression = log_values(DEPMAP_MODELS).set_axis(labels.to_numpy()).T
    models = pd.DataFrame(
        {
            "ModelID": DEPMAP_MODELS,
            "PatientID": ["PT-1", *(f"PT-{number}" for number in range(1, 12))],
            "CellLineName": [f"LINE {number}" for number in range(12)],
            "OncotreeLineage": ["Breast", "Skin"] * 6,
            "OncotreeCode": ["BRCA", "SKCM"] * 6,
            "SangerModelID": None,
            "COSMICID": None,
            "RRID": "CVCL_0000",
        }
    )
    hotspots = pd.DataFrame({"BRAF (673)": [0.0, 1.0, 2.0, 0.0], "KRAS (3845)": 0.0})
    curves = [
        {
            "broad_id": broad_id,
            "depmap_id": model,
            "ccle_name": "LINE_BREAST",
            "screen_id": screen,
            "upper_limit": 1,
            "lower_limit": 0.1,
            "slope": 1.0,
            "r2": 0.8,
            "auc": auc,
            "ec50": 0.5,
            "ic50": [np.e, None, np.inf, 1e200][place % 4],
            "name": name,
            "moa": "EGFR inhibitor",
            "target": "EGFR, ERBB2",
            "disease.area": "oncology",
            "indication": "breast cancer",
            "smiles": "CCO",
            "phase": "Launched",
            "passed_str_profiling": place != 11,
            "row_name": model,
        }
        for broad_id, name, screen, auc in [
            ("BRD-K1", "lapatinib", "HTS002", 0.9),
            ("BRD-K1", "lapatinib", "MTS010", 0.4),
            ("BRD-K2", "erlotinib", "HTS002", 0.7),
        ]
        for place, model in enumerate([*DEPMAP_MODELS, None])
    ]
    return {
        "expression": _csv(expression),
        "samples": _csv(models, index=False),
        "mutations": _csv(hotspots.set_axis(DEPMAP_MODELS[:4])),
        "response": _csv(pd.DataFrame(curves), index=False),
    }


PDX_MODELS = [f"X-{1000 + number}" for number in range(8)]


def pdxe():
    fpkm = (2 ** log_values(PDX_MODELS) - 1).round(2).rename_axis("Sample").reset_index()
    treated = PDX_MODELS[:6]
    arms = ["BYL719", "5FFU", "untreated", 'figitumumab"', "BYL719 + LEE011"]
    metrics = pd.DataFrame(
        [
            (model, arm, "PIK3CA", "single", -50.0, 7, 10.0 * place - 20, 14, 30, 40, "SD-->PD")
            for arm in arms
            for place, model in enumerate(treated)
        ],
        columns=[
            "Model",
            "Treatment",
            "Treatment target",
            "Treatment type",
            "BestResponse",
            "Day_BestResponse",
            "BestAvgResponse",
            "Day_BestAvgResponse",
            "TimeToDouble",
            "Day_Last",
            "ResponseCategory",
        ],
    )
    raw = pd.DataFrame(
        {
            "Model": treated * 2,
            "Tumor Type": ["BRCA", "CM", "CRC", "GC", "NSCLC", "PDAC"] * 2,
            "Treatment": "BYL719",
            "Volume (mm3)": 200.0,
            "Days Post T0": [0] * 6 + [3] * 6,
        }
    )
    sheets = {"RNAseq_fpkm": fpkm, "copy number": fpkm.head(3), "PCT raw data": raw}
    return {"workbook": _workbook({**sheets, "PCT curve metrics": metrics})}


PATIENTS = [f"TCGA-ZZ-{number:04}" for number in range(12)]
TUMOURS = [
    *(f"{patient}-01" for patient in PATIENTS[:11]),
    f"{PATIENTS[0]}-06",
    f"{PATIENTS[11]}-06",
]
NORMAL = f"{PATIENTS[1]}-11"


def tcga():
    samples = [*TUMOURS, NORMAL]
    clinical = pd.DataFrame(
        {
            "_PATIENT": [sample[:12] for sample in samples],
            "_GENOMIC_ID_TCGA_exp_HiSeqV2": [f"uuid-{sample}" for sample in samples],
            "PAM50Call_RNAseq": ["LumA", "Basal"] * 7,
            "age_at_initial_pathologic_diagnosis": range(50, 64),
        },
        pd.Index(samples, name="sampleID"),
    )
    survival = pd.DataFrame(
        {"_PATIENT": clinical["_PATIENT"], "OS": [0, 1] * 7, "OS.time": range(100, 1500, 100)}
    ).assign(**{"PFI": 1, "PFI.time": 90, "Redaction": None})
    copy_number = pd.DataFrame(
        [[2, 2, 2, 1, 0, 0, 0, 0, -1, -2], [0] * 10, [0, 1] * 5],
        pd.Index(["ERBB2", "BRCA1", "MYC"], name="Gene Symbol"),
        TUMOURS[:10],
    )
    variants = [
        *((sample, "BRAF", "Missense_Mutation", "p.V600E") for sample in TUMOURS[:3]),
        (TUMOURS[3], "BRAF", "Missense_Mutation", "p.V600E"),
        (TUMOURS[3], "BRAF", "Missense_Mutation", "p.V600M"),
        (TUMOURS[4], "BRAF", "Silent", "p.A598A"),
        *((sample, "TTN", "Missense_Mutation", "p.A1T") for sample in TUMOURS[5:9]),
    ]
    mutations = pd.DataFrame(variants, columns=["sample", "gene", "effect", "Amino_Acid_Change"])
    return {
        "expression": _packed(_tsv(log_values(samples).rename_axis("sample"))),
        "samples": _tsv(clinical),
        "survival": _tsv(survival.rename_axis("sample")),
        "copy number": _packed(_tsv(copy_number)),
        "mutations": _packed(_tsv(mutations.assign(chr=7, DNA_VAF=0.4), index=False)),
    }


def series_matrix(fields, platform, linear=False, empty=False):
    """`fields` holds each sample's characteristics, which need not line up."""
    samples = list(fields)
    values = log_values(samples).set_axis(pd.Index(_probes(), name="ID_REF"))
    values = (2**values).round(1) if linear else values

    def row(label, cells):
        return "\t".join([label, *(f'"{cell}"' for cell in cells)])

    field_rows = zip_longest(*fields.values(), fillvalue="")
    lines = [
        row("!Series_title", ["An invented series"]),
        row("!Series_platform_id", [platform]),
        "",
        row("!Sample_title", [f"Tumour {sample}" for sample in samples]),
        row("!Sample_geo_accession", samples),
        *(row("!Sample_characteristics_ch1", cells) for cells in field_rows),
        row("!Sample_platform_id", [platform] * len(samples)),
        "!series_matrix_table_begin",
        _tsv(values.head(0) if empty else values, quoting=2).decode().rstrip(),
        "!series_matrix_table_end",
    ]  # fmt: skip
    return _packed("\n".join(lines).encode() + b"\n")


def _probes():
    return [f"{1000 + number}_at" for number in range(N_GENES)]


def annotation(platform):
    table = pd.DataFrame(
        {
            "ID": _probes(),
            "Gene title": "a gene",
            "Gene symbol": genes()["symbol"].to_numpy(),
            "Gene ID": genes()["entrez"].to_numpy(),
        }
    )
    head = f"^Annotation\n!Annotation_platform = {platform}\n#ID = ID from Platform data table\n"
    body = _tsv(table, index=False).decode()
    return _packed(f"{head}!platform_table_begin\n{body}!platform_table_end\n".encode())


def _geo(platform, fields, linear=False):
    return {"expression": series_matrix(fields, platform, linear), "platform": annotation(platform)}


def battle():
    fields = {}
    for number in range(5):
        fields[f"GSM10{number}"] = [
            "treatment: erlotinib",
            f"pfsm (month): {number + 1}",
            f"pfsc (1=progressed; 0=not progressed): {number % 2}",
        ]
        fields[f"GSM20{number}"] = [
            "gender: F",
            f"8-week disease control (1=yes, 0=no): {int(number > 0)}",
            "treatment: sorafenib",
            f"progression-free survival time (months): {10 * (number + 1) if number < 4 else 'NA'}",
            "progression-free survival status: 1",
        ]
    fields["GSM300"] = ["treatment: erlotinib+bexarotene", "pfsm (month): 99"]
    return _geo("GPL6244", fields)


def myeloma(platform):
    arms = [("PS341", "R")] * 3 + [("PS341", "NR")] * 4 + [("PS341", "IE"), ("Dex", "R")]
    fields = {
        f"GSM40{number}": [
            f"treatment = {treatment}",
            f"PGx_Responder = {label}",
            *(["PGx_Progression(0=No,1=Yes) = 1"] if number % 2 else []),
            f"PGx_Days_To_Progression = {50 + number}",
        ]
        for number, (treatment, label) in enumerate(arms)
    }
    return _geo(platform, fields, linear=True)


def landmark():
    table = genes().rename(columns={"entrez": "pr_gene_id", "symbol": "pr_gene_symbol"})
    flags = (np.arange(N_GENES) < 100).astype(int)
    listed = table[["pr_gene_id", "pr_gene_symbol"]].assign(pr_is_lm=flags)
    return {"genes": _packed(_tsv(listed, index=False))}


def gene_sets():
    symbols = list(genes()["symbol"])
    rows = (["SET_A", "about", *symbols[:30]], ["SET_B", "about", *symbols[30:70]])
    return {"genes": "".join("\t".join(row) + "\n" for row in rows).encode()}


def _gse18864():
    trial = {f"GSM{467523 + n}": [f"miller-payne response: {n % 6}"] for n in range(24)}
    return _geo("GPL570", trial | {"GSM467547": ["miller-payne response: n/a"]})


LAYOUTS = {
    "gdsc": gdsc,
    "depmap": depmap,
    "pdxe": pdxe,
    "tcga-brca": tcga,
    "tcga-skcm": tcga,
    "tcga-laml": tcga,
    "gse6434": lambda: _geo("GPL8300", {f"GSM{4901 + n}": ["breast"] for n in range(24)}, True),
    "gse18864": _gse18864,
    "gse51373": lambda: _geo("GPL570", {f"GSM50{n}": ["stage: III"] for n in range(6)}, True),
    "gse33072-erlotinib": battle,
    "gse33072-sorafenib": battle,
    "gse9782-gpl96": lambda: myeloma("GPL96"),
    "gse9782-gpl97": lambda: myeloma("GPL97"),
    "gse123": lambda: _geo("GPL1234", {f"GSM60{n}": ["tissue: liver"] for n in range(6)}),
    "landmark": landmark,
    "msigdb-hallmark": gene_sets,
}


@cache
def published(name):
    """By real address, the invented files of a source or bundle."""
    served = {}
    for source in find_sources([name]):
        contents = LAYOUTS[source.name]()
        files = [*source.files, *([platform_file("GPL1234")] if source.name == "gse123" else [])]
        served |= {file.url: contents[file.role] for file in files}
    return served
