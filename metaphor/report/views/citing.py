"""What a paper says of its method, with this run's figures, and the works that it cites."""

from collections.abc import Iterator
from datetime import UTC, datetime

import numpy as np

from metaphor import __version__
from metaphor.analysis.units import units_of
from metaphor.evaluation import quality
from metaphor.report.parts import many
from metaphor.report.reading import Reading
from metaphor.report.views.shared import corpus_line
from metaphor.tagging.domains import DOMAINS

_REFERENCES = (
    "Benjamini, Y., & Hochberg, Y. (1995). Controlling the false discovery rate: A practical and "
    "powerful approach to multiple testing. Journal of the Royal Statistical Society, Series B, "
    "57(1), 289–300.",
    "Lakoff, G., & Johnson, M. (1980). Metaphors we live by. University of Chicago Press.",
    "Mohler, M., Brunson, M., Rink, B., & Tomlinson, M. (2016). Introducing the LCC metaphor "
    "datasets. In Proceedings of the Tenth International Conference on Language Resources and "
    "Evaluation (pp. 4221–4227).",
    "Pernes, S. (2016). Metaphor mining in historical German novels: Using unsupervised learning "
    "to uncover conceptual systems in literature. In Digital Humanities 2016: Conference "
    "Abstracts (pp. 651–653).",
    "Sanchez-Bayona, E., & Agerri, R. (2022). Leveraging a new Spanish corpus for multilingual "
    "and cross-lingual metaphor detection. In Proceedings of the 26th Conference on "
    "Computational Natural Language Learning (pp. 228–240).",
    "Shutova, E., & Lichtenstein, P. (2016). Psychologically motivated text mining. "
    "arXiv:1609.09019.",
    "Shutova, E., & Sun, L. (2013). Unsupervised metaphor identification using hierarchical "
    "graph factorization clustering. In Proceedings of NAACL-HLT 2013 (pp. 978–988).",
    "Steen, G. J., Dorst, A. G., Herrmann, J. B., Kaal, A. A., Krennmayr, T., & Pasma, T. "
    "(2010). A method for linguistic metaphor identification: From MIP to MIPVU. John Benjamins.",
)


def references(reading: Reading) -> list[str]:
    software = f"metaphor (Version {_version(reading)}) [Computer software]."
    return [f"{software} {_result(reading).capitalize()}.", *_REFERENCES]


def _version(reading: Reading) -> str:
    """That of the tagger. A result of an earlier format was tagged when it was first opened."""
    run = reading.expressions.run
    return (
        __version__
        if "former_mappings" in run.tables
        else run.manifest["versions"].get("metaphor", __version__)
    )


def _result(reading: Reading) -> str:
    manifest = reading.expressions.run.manifest
    name = (
        f"snapshot {manifest['snapshot']}"
        if "snapshot" in manifest
        else f"result {manifest['number']}"
    )
    return f"{name} of {datetime.fromtimestamp(manifest['published'], UTC):%Y-%m-%d}"


def paragraphs(reading: Reading) -> Iterator[str]:
    expressions = reading.expressions
    run, tagger = expressions.run, expressions.run.counters("expressions")
    tagged = int((expressions.stored["score"] >= expressions.cut).sum())
    clusterer = run.settings["concepts"].get("method", "hgfc")
    clustering = (
        "hierarchical graph factorization clustering (Shutova & Sun, 2013; Shutova & "
        "Lichtenstein, 2016; Pernes, 2016)"
    )
    yield (
        f"The corpus has {corpus_line(reading)} Expressions of conceptual metaphors (Lakoff & "
        f"Johnson, 1980) were identified with metaphor {_version(reading)} "
        f"({_result(reading)}). Its tagger (model {tagger['model'][:8]}) is a neural network that "
        "reads each sentence. It was trained on sentences labelled by people (Steen et al., "
        "2010; Mohler et al., 2016; Sanchez-Bayona & Agerri, 2022) and by a language model. A "
        f"word counted as a hit from a score of {expressions.cut:g}, and was given one of "
        f"{len(DOMAINS)} source domains and, where its sentence names one, a target. This gave "
        f"{many(tagged, 'hit')}. Nouns were pooled into targets by their word vectors and by "
        f"{clustering if clusterer == 'hgfc' else f'{clusterer} clustering'}. Rates are hits per "
        "1,000 mentions of the target. Intervals and tests treat each "
        f"{units_of(reading.documents, reading.unit).field} as a unit, and the false discovery "
        "rate was held at 5% (Benjamini & Hochberg, 1995)."
    )
    if said := " ".join(_by_hand(reading)):
        yield said


def _by_hand(reading: Reading) -> Iterator[str]:
    expressions = reading.expressions
    judgement, verdicts = expressions.judgement, expressions.reviewed["verdict"]
    codes = judgement.codes
    if coded := int((~np.isnan(verdicts)).sum()):
        by_pair = int(expressions.reviewed["by_pair"].sum())
        yield (
            f"{many(len(codes.coders), 'coder')} decided on {many(coded, 'word')}"
            + f" ({by_pair:,} of them through a decision on their word pair)" * bool(by_pair)
            + f" and rejected {int((verdicts < 0.5).sum()):,}; borderline cases were kept."
        )
    for m in quality.agreement(codes):
        if m.measure.startswith("alpha") and m.value is not None:
            yield f"Krippendorff's {m.measure} was {m.value:.2f}, on {many(m.items, 'word')}."
    if disputed := codes.disagreements():
        yield (
            f"Of {many(len(disputed), 'disagreement')}, "
            f"{sum(word in codes.settled for word in disputed):,} were settled."
        )
    for m in (*quality.precision(expressions), *quality.recall(expressions)):
        if m.value is not None and (m.measure == "precision" or m.of.endswith("at random")):
            of = (
                f"a random sample of {m.items:,} ({m.of})"
                if m.sample
                else f"the {many(m.items, 'metaphor')} in {m.of}"
            )
            yield (
                f"On {of}, the tagger's {m.measure} was {m.value:.2f} (95% interval {m.low:.2f} "
                f"to {m.high:.2f})."
            )
    if judgement.samples:
        yield (
            "The rates of uncoded hits were corrected by the precision of the samples that were "
            "drawn from them."
        )
    if judgement.refit:
        before, after = judgement.refit["gain"]
        yield (
            "Uncoded hits were scored again by a logistic regression on "
            f"{many(after['coded'], 'coded hit')}, which took cross-validated accuracy from "
            f"{before['accuracy']:.2f} to {after['accuracy']:.2f}."
        )
    own, rejected = (
        len(judgement.sources) + len(judgement.targets),
        len(judgement.mappings) + len(judgement.pairs) + len(judgement.hits),
    )
    if own or rejected:
        yield (
            f"The researcher defined {many(own, 'domain')} and made {many(rejected, 'rejection')} "
            "by rule."
        )
