"""Which files a copy has, and how their bytes are kept."""

import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile
from dataclasses import replace

import pytest

import nerdiag
from nerdiag import InputError, OutputError
from nerdiag.formats.common.edits import Patch
from nerdiag.formats.registry import get_format
from tests.support import link, run
from tests.writing_back import files_in

COLUMNS = "Ada B-PER\r\nleft O\r\nKöln B-LOC\r\n\r\nGrüße O\r\nfür O\r\nBo B-PER\r\n"
RENAMED = COLUMNS.replace("PER", "NAME")


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def renamed(tmp_path, name, content, new="NAME", **options):
    write(tmp_path, {name: content})
    nerdiag.convert(tmp_path / name, output=tmp_path / "out", to="source", map={"PER": new}, **options)
    assert list(files_in(tmp_path / "out")) == [name]
    return (tmp_path / "out" / name).read_bytes()


def zipped(members, comment=b""):
    with zipfile.ZipFile(made := io.BytesIO(), "w") as archive:
        archive.comment = comment
        for number, (name, content) in enumerate(members.items()):
            method = (zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED)[number % 2]
            archive.writestr(zipfile.ZipInfo(name, (2020, 1, 2, 3, 4, 6)), content, method)
    return made.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(made := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size, member.mtime, member.uname = len(content), 1234, "kim"
            archive.addfile(member, io.BytesIO(content))
    return made.getvalue()


def test_a_folder_is_copied_whole_but_for_version_control_and_projects(tmp_path):
    files = {"kim/a.conll": COLUMNS, "README.md": "PER", "img/x.png": b"\x89PNG", ".notes": "PER"}
    source = write(tmp_path / "in", files | {".git/HEAD": "x", "work.nerdiag": "x"})
    (source / "empty").mkdir()
    result = run("convert", source, "--map", "PER=NAME", "--to", "source", "-o", tmp_path / "out", "--json")
    assert files_in(tmp_path / "out") == files_in(write(tmp_path / "want", files | {"kim/a.conll": RENAMED}))
    assert (tmp_path / "out/empty").is_dir() and not (tmp_path / "out/work.nerdiag").exists()
    said = json.loads(result.stdout)
    assert said["changed_files"] == [str(tmp_path / "out/kim/a.conll")] and len(said["files"]) == 4
    assert said["changed_spans"] == {"relabelled": 2, "resized": 0, "added": 0, "removed": 0}


def test_inputs_of_one_name_keep_their_folders(tmp_path):
    write(tmp_path, {"in/kim/a.conll": COLUMNS, "in/lee/a.conll": RENAMED, "in/lee/other.conll": COLUMNS})
    paths = [f"{name}={tmp_path}/in/{name}/a.conll" for name in ("kim", "lee")]
    nerdiag.convert(*paths, output=tmp_path / "out", to="source")
    assert files_in(tmp_path / "out") == {"kim/a.conll": COLUMNS.encode(), "lee/a.conll": RENAMED.encode()}


def test_a_lone_file_brings_its_text_and_the_configuration_above_it(tmp_path):
    files = {"d.ann": "T1\tPER 0 3\tAda\n", "d.txt": "Ada left", "e.txt": "x"}
    write(write(tmp_path / "in", {"annotation.conf": "[entities]\nPER\n"}) / "kim", files)
    nerdiag.convert(tmp_path / "in/kim/d.ann", output=tmp_path / "out", to="source")
    assert list(files_in(tmp_path / "out")) == ["annotation.conf", "d.ann", "d.txt"]


@pytest.mark.parametrize("target", ["in", "in/copy", "link/copy", "in/in/../copy", "."])
def test_nothing_is_written_over_or_into_an_input(tmp_path, target):
    source = write(tmp_path / "in", {"in/a.conll": COLUMNS})
    if "link" in target:
        link(tmp_path / "link", source)
    with pytest.raises(OutputError, match="one of the inputs"):
        nerdiag.convert(source, output=tmp_path / target, to="source", map={"PER": "NAME"})
    assert files_in(source) == {"in/a.conll": COLUMNS.encode()}


def test_a_lone_file_is_not_replaced_in_its_own_folder(tmp_path):
    write(tmp_path, {"a.conll": COLUMNS})
    with pytest.raises(OutputError, match="one of the inputs"):
        nerdiag.convert(tmp_path / "a.conll", output=tmp_path, to="source", map={"PER": "NAME"})


def test_a_second_copy_leaves_nothing_of_the_first(tmp_path):
    source = write(tmp_path / "in", {"kim.conll": COLUMNS, "lee.conll": RENAMED})
    nerdiag.convert(source, output=tmp_path / "out", to="source")
    nerdiag.convert(source / "kim.conll", output=tmp_path / "out", to="source")
    assert list(files_in(tmp_path / "out")) == ["kim.conll"]


@pytest.mark.parametrize(
    ("codec", "mark"),
    [
        ("utf-8", "\ufeff"),
        ("cp1252", ""),
        ("utf-16-le", "\ufeff"),
        ("utf-16-be", "\ufeff"),
        ("utf-32-le", "\ufeff"),
    ],
)
def test_a_text_goes_back_in_its_encoding(tmp_path, codec, mark):
    assert renamed(tmp_path, "a.conll", (mark + COLUMNS).encode(codec)) == (mark + RENAMED).encode(codec)


@pytest.mark.parametrize(
    ("encoding", "odd"),
    [
        ("utf-8", b"\xff\xe2\x82x\xef\xbf\xbd\xfe"),
        ("cp1252", b"\x81a\x8d"),
        ("cp932", b"\xfa\x5b\x81\xe6\x87\x9a"),
    ],
)
def test_bytes_that_decoding_loses_survive(tmp_path, encoding, odd):
    content = b"A" + odd + b" B-PER\nleft O\n" + odd + b" O\n"
    assert renamed(tmp_path, "a.conll", content, encoding=encoding) == content.replace(b"PER", b"NAME")


def test_a_label_that_the_encoding_lacks_is_refused(tmp_path):
    with pytest.raises(OutputError, match=r"a\.conll is in cp1252, which cannot hold “人名”"):
        renamed(tmp_path, "a.conll", COLUMNS.encode("cp1252"), "人名", encoding="cp1252")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("suffix", "codec"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_compressed_file_is_compressed_again(tmp_path, suffix, codec):
    made = renamed(tmp_path, f"a.conll.{suffix}", codec.compress(COLUMNS.encode()))
    assert codec.decompress(made) == RENAMED.encode()


def test_a_zip_keeps_its_other_members_and_their_order(tmp_path):
    def project(text):
        inner = zipped({"b.conll": text, "x.png": b"\x89"})
        return zipped({"z.md": "PER", "kim/": "", "kim/a.conll": text, "lee.zip": inner, "Zoë.md": ""}, b"hi")

    assert renamed(tmp_path, "all.zip", project(COLUMNS)) == project(RENAMED)


def test_a_name_that_is_not_marked_as_utf8_keeps_its_bytes(tmp_path):
    def project(text):
        return zipped({"a.conll": text, "XX.md": ""}).replace(b"XX.md", "é.md".encode())

    assert renamed(tmp_path, "all.zip", project(COLUMNS)) == project(RENAMED)


def test_a_tar_archive_keeps_its_members(tmp_path):
    def project(text):
        return tarred({"./kim/a.conll": text.encode(), "README": b"PER"})

    made = renamed(tmp_path, "all.tar.gz", gzip.compress(project(COLUMNS), mtime=77))
    assert gzip.decompress(made) == project(RENAMED) and made[4] == 77


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz"])
def test_an_archive_with_no_change_is_not_packed_again(tmp_path, name):
    members = {"a.conll": RENAMED.encode()}
    content = b"%b\0" % zipped(members) if name == "a.zip" else gzip.compress(tarred(members), 1)
    assert renamed(tmp_path, name, content) == content


def test_a_format_that_cannot_change_in_place_names_its_writer(tmp_path):
    nerdiag.convert(write(tmp_path, {"a.conll": COLUMNS}) / "a.conll", output=tmp_path / "a.xml", to="bioc")
    content = (tmp_path / "a.xml").read_bytes()
    with pytest.raises(OutputError, match=r"cannot be written back\. --to bioc writes it anew"):
        renamed(tmp_path, "a.xml", content)
    assert renamed(tmp_path, "a.xml", content, "PER") == content


@pytest.mark.parametrize("harm", [lambda path: path.write_text("Bo B-PER\n"), lambda path: path.unlink()])
def test_a_source_that_has_changed_is_refused(tmp_path, harm):
    source = write(tmp_path / "in", {"a.conll": COLUMNS})
    nerdiag.Project.create(tmp_path / "work.nerdiag", source).close()
    harm(source / "a.conll")
    with pytest.raises(InputError, match=r"a\.conll: It .* cannot be written back"):
        nerdiag.merge(tmp_path / "work.nerdiag", output=tmp_path / "out", to="source")


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda text: text, "line 1: It would (lack the NAME|have the PER) span"),
        (lambda text: RENAMED.replace("B-LOC", "O"), "would lack the LOC span “Köln”"),
        (lambda text: RENAMED.replace("left", "went"), "another text"),
    ],
)
def test_a_wrong_patch_is_never_written(tmp_path, monkeypatch, spoil, fault):
    def patch(edit):
        return Patch({edit.reading.source: spoil(edit.reading.source.text)})

    broken = replace(get_format("conll"), patch=patch)
    monkeypatch.setattr("nerdiag.loading.paths.get_format", lambda name: broken)
    with pytest.raises(OutputError, match=fault):
        renamed(tmp_path, "a.conll", COLUMNS)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("tags", [("I-pers", "O"), ("O", "I-pers")])
def test_a_span_may_come_to_cross_hipes_end_of_a_sentence_or_cease_to(tmp_path, tags):
    form = "TOKEN\tNE-COARSE-LIT\tMISC\nDr.\tB-pers\tEndOfSentence\nBo\t{}\t_\nleft\tO\t_\nUlm\tB-loc\t_\n"
    write(tmp_path, {"a.tsv": form.format(tags[0]), "b.tsv": form.format(tags[1])})
    corpus = nerdiag.load(tmp_path / "a.tsv")
    wanted = replace(corpus, spans=nerdiag.load(tmp_path / "b.tsv").spans)
    nerdiag.save(wanted, tmp_path / "out", "source", source=tmp_path / "a.tsv")
    assert (tmp_path / "out/a.tsv").read_text() == form.format(tags[1])
