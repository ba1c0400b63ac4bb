import bz2
import gzip
import hashlib
import io
import lzma
import shutil
import tarfile
from pathlib import Path

import pytest

from nerdiag import InputError, load
from nerdiag.formats.common import limits
from nerdiag.formats.common.encodings import detect_encoding
from nerdiag.formats.common.source import Source
from tests.loading.test_bad_input import GOOD, file_of, zipped
from tests.support import answers, assert_plan_repeats

CODE_PAGES = sorted((Path(__file__).parents[1] / "fixtures" / "code-pages").iterdir())
RUSSIAN = "Вчера O\nвечером O\nпрезидент O\nприехал O\nв O\nМоскву B-LOC\n"


def test_code_pages():
    right = 0
    for path in CODE_PAGES:
        name = path.stem.removesuffix("hr").removesuffix("hu").removesuffix("pl")
        text = path.read_bytes().decode(name)
        assert Source(path, name).text == text
        right += Source(path).text == text
    assert right >= 15


def test_a_guess_rests_on_the_whole_file_and_goes_into_the_plan(tmp_path):
    path = file_of(tmp_path, ("x" * 100 + " O\n\n").encode() * 2500 + RUSSIAN.encode("cp1251"), "a.conll")
    assert load(path).span_texts == ["Москву"]
    assert_plan_repeats(tmp_path, path)
    assert 'encoding = "cp1251"' in (tmp_path / "plan.toml").read_text()


def test_a_text_in_another_encoding_than_its_annotations(tmp_path):
    file_of(tmp_path, "José left".encode("cp1252"), "a.txt")
    path = file_of(tmp_path, "T1\tPER 0 4\tJosé\n", "a.ann")
    assert load(path).span_texts == ["José"]
    assert_plan_repeats(tmp_path, path)


@pytest.mark.parametrize(("text", "name"), [("то то то", "cp1252"), ("это это это", "cp1251")])
def test_two_different_letters_tell_no_code_page(text, name):
    assert detect_encoding(text.encode("cp1251")).name == name


def test_an_xml_declaration_is_no_guess():
    found = detect_encoding('<?xml version="1.0" encoding="iso-8859-2"?><a>ł</a>'.encode("iso-8859-2"))
    assert (found.name, found.guessed) == ("iso8859-2", False)


@pytest.mark.parametrize(("bad", "damaged"), [(2, True), (3, False)])
def test_damaged_utf8_has_a_letter_for_each_bad_byte(bad, damaged):
    assert detect_encoding("Zoë Müller".encode() + b" \xff" * bad).damaged is damaged


def test_damaged_utf8_is_a_question(tmp_path):
    path = file_of(tmp_path, "Zoë B-PER\nMüller I-PER\n".encode() + b"l\xffft O\n", "a.conll")
    outcomes = answers(path)
    assert list(outcomes) == ["--encoding utf-8", "--encoding cp1252"]
    corpus = outcomes["--encoding utf-8"]
    assert corpus.documents[0].text == "Zoë Müller l\ufffdft"
    assert [notice.line for notice in corpus.notices if notice.code == "bad-bytes"] == [3]


@pytest.mark.parametrize(("suffix", "pack"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_compressed_file_reads_as_what_it_holds(tmp_path, suffix, pack):
    (team := tmp_path / "team").mkdir()
    packed = pack.compress(GOOD.encode())
    paths = [file_of(team, packed, f"{name}.jsonl.{suffix}") for name in ("kim", "lee")]
    for given in (paths, [team], [shutil.make_archive(team, "zip", team)]):
        corpus = load(*given)
        assert (corpus.names(), corpus.span_texts) == (["kim", "lee"], ["Bo", "Bo"])
        assert_plan_repeats(tmp_path, *given)
    assert load(paths[0]).origins[0].sha256 == hashlib.sha256(packed).hexdigest()
    with pytest.raises(InputError, match="damaged"):
        load(file_of(tmp_path, packed[:-12], f"cut.jsonl.{suffix}"))


def test_a_compressed_file_finds_its_compressed_text(tmp_path):
    file_of(tmp_path, gzip.compress(b"Ada left"), "a.txt.gz")
    file_of(tmp_path, gzip.compress(b"T1\tPER 0 3\tAda\n"), "a.ann.gz")
    assert [(one.id, one.text) for one in load(tmp_path).documents] == [("a", "Ada left")]


@pytest.mark.parametrize(("name", "mode"), [("a.tar", "w"), ("a.tar.gz", "w:gz"), ("a.tgz", "w:gz")])
def test_a_tar_archive_opens_like_a_zip(tmp_path, name, mode):
    with tarfile.open(tmp_path / name, mode) as tar:
        for member, content in (("./kim.zip", zipped(GOOD)), ("./lee.zip", zipped(GOOD))):
            info = tarfile.TarInfo(member)
            info.size = len(content)
            tar.addfile(info, io.BytesIO(content))
    assert load(tmp_path / name).names() == ["kim", "lee"]
    assert_plan_repeats(tmp_path, tmp_path / name)


def test_compressed_members_share_their_zips_limit(tmp_path, monkeypatch):
    packed = gzip.compress(GOOD.encode() + b" " * 6000)
    (team := tmp_path / "team").mkdir()
    for name in ("kim", "lee"):
        file_of(team, packed, f"{name}.jsonl.gz")
    monkeypatch.setattr(limits, "MAX_UNZIPPED_BYTES", 10_000)
    assert load(team).names() == ["kim", "lee"]
    with pytest.raises(InputError, match="exceeds"):
        load(shutil.make_archive(team, "zip", team), strict=True)


def test_a_few_accents_in_latin_words_are_no_other_script():
    assert detect_encoding("Zoë B-PER\npaid O\n€ O\nCafé B-ORG\n".encode("cp1252")).name == "cp1252"
