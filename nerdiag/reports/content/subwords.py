"""What a subword tokenizer does to the data, as a report."""

from nerdiag.analyses.audit.subwords import Subwords
from nerdiag.core.plain import plain
from nerdiag.reports.content.audit_parts import location_passage
from nerdiag.reports.model import Column, Paragraph, Passages, Report, Section, Table
from nerdiag.reports.subjects import Subjects

PIECE_COLUMNS = (
    Column("word", "Word", holds="text"),
    Column("piece", "Piece", holds="text"),
    Column("special", "Special"),
    Column("word_id", "Word id", "integer"),
    Column("attention_mask", "Attention mask", "integer"),
    Column(
        "first_piece",
        "Label, first piece",
        explanation="Only a word's first piece is labelled; the loss ignores -100.",
    ),
    Column(
        "all_pieces",
        "Label, all pieces",
        explanation="Every piece is labelled, with B- turned to I- after the first.",
    ),
)


def subwords_report(result: Subwords, sentence: int) -> Report:
    """The report of a subword tokenizer, with the pieces of the sentence at index `sentence`."""
    corpus, table = result.data.corpus, result.table(sentence)
    broken = {"truncated": result.truncated, "split": result.split}
    passages = [location_passage(corpus, at, kind) for kind, locations in broken.items() for at in locations]
    data = {
        "max_length": result.max_length,
        "words": len(corpus.tokens),
        "pieces": result.pieces,
        "truncated_sentences": result.truncated_sentences,
        "truncated_entities": len(result.truncated),
        "split_entities": len(result.split),
        "table": plain(table),
        "notices": plain(corpus.notices),
    }
    sections = [
        Section(
            "pieces",
            "Pieces",
            [Paragraph(result.conclusion), Table(f"Sentence {sentence + 1}", table, PIECE_COLUMNS)],
        ),
        Section(
            "broken",
            "Broken entities",
            [Passages("Broken entities", passages, browse=True, csv=True)],
            in_summary=False,
        ),
    ]
    return Report(
        "Subwords",
        sections,
        data=data,
        notices=corpus.notices,
        labels=corpus.labels,
        subjects=Subjects.of(corpus),
    )
