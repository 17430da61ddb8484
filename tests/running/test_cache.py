import errno
import os
import subprocess
import time

import numpy as np
import pytest

from ssud_core import Parser, Sentence
from ssud_core.base.settings import OPTIONS
from ssud_core.io.bundles import Bundle
from ssud_core.running.cache import Cache, cache_key
from ssud_core.syntax.provenance import Provenance
from tests.helpers import SSUD, without_scores

KEY = cache_key(name="one")
BUNDLE = Bundle({"tags": ["X"]}, {"numbers": np.arange(6.0)})


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SSUD_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_every_option_that_can_change_a_score_is_stated_and_so_reaches_the_key():
    unstated = {name for name, option in OPTIONS.items() if not option.caption and name not in vars(Provenance())}
    assert unstated == {"device", "constrain"}


def test_only_the_same_inputs_hit(folder, tiny, passes):
    def runs_model(sentence="Owls hunt mice.", k=1, **options):
        passes.clear()
        return Parser(tiny, tagger="none", **options).parse(sentence, k=k).to_conllu(), bool(passes)

    first, ran = runs_model()
    assert ran
    assert runs_model() == (first, False)
    tagged = Sentence.from_words(["Owls", "hunt", "mice", "."], ["NOUN", "AUX", "NOUN", "PUNCT"])
    for change in ({"k": 2}, {"recipe": "equation"}, {"precision": "bf16"}, {"sentence": tagged}, {"cache": False}):
        assert runs_model(**change)[1], change
    os.utime(f"{tiny}/model.safetensors")
    assert runs_model()[1]


def test_no_damage_gives_a_wrong_entry(folder):
    cache = Cache()
    cache.put(KEY, BUNDLE)
    [path] = folder.iterdir()
    whole = path.read_bytes()
    misses = 0
    for place in range(len(whole)):
        for damaged in (whole[:place], whole[:place] + bytes([whole[place] ^ 0x11]) + whole[place + 1 :]):
            path.write_bytes(damaged)
            found = cache.get(KEY)
            misses += found is None
            assert found is None or (found.facts["tags"], found.arrays["numbers"].tolist()) == (
                ["X"],
                [0, 1, 2, 3, 4, 5],
            )
    assert len(whole) < misses < 2 * len(whole)
    (folder / f"{cache_key(name='other')}.npz").write_bytes(whole)
    assert cache.get(cache_key(name="other")) is None


def test_a_full_disk_costs_only_the_cache(folder, tiny, monkeypatch, caplog):
    def full(file, bundle):
        file.write(b"PK")
        raise OSError(errno.ENOSPC, "No space left on device")

    expected = Parser(tiny, tagger="none", cache=False).parse("Owls hunt mice.", k=1)
    monkeypatch.setattr("ssud_core.running.cache.write_bundle", full)
    assert Parser(tiny, tagger="none").parse("Owls hunt mice.", k=1) == expected
    assert list(folder.iterdir()) == []
    assert "No space left" in caplog.text


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="there is no /dev/full")
def test_a_full_disk_under_the_output_is_an_error(ssud):
    assert "No space left" in ssud("parse", "--text", "Hi", "--method", "chain", "-o", "/dev/full").complaint


def test_the_cap_evicts_the_least_recently_used_and_nothing_else(folder):
    folder.mkdir()
    (folder / "thesis.npz").write_bytes(bytes(9_000))
    cache = Cache(max_bytes=3_000)
    for number in range(10):
        cache.put(cache_key(number=number), BUNDLE)
        time.sleep(0.01)
        assert cache.get(cache_key(number=0))
    assert cache.get(cache_key(number=1)) is None
    assert 9_000 < sum(path.stat().st_size for path in folder.iterdir()) <= 12_000


def test_a_killed_run_loses_nothing_and_two_processes_share_the_rerun(folder, tiny, tmp_path, ssud):
    corpus, output = tmp_path / "corpus.txt", tmp_path / "trees.conllu"
    corpus.write_text("".join(f"The owls hunt {number} small mice in the old barn.\n" for number in range(60)))
    output.write_text("earlier")
    arguments = ["parse", str(corpus), "--model", tiny, "--tagger", "none", "--precision", "fp32"]
    with subprocess.Popen([*SSUD, *arguments, "-o", output]) as process:
        while process.poll() is None and len(list(folder.glob("*.npz"))) < 3:
            time.sleep(0.01)
        process.kill()
    finished = {path: path.stat().st_ino for path in folder.glob("*.npz")}
    assert 3 <= len(finished) < 60
    assert output.read_text() == "earlier"
    with subprocess.Popen([*SSUD, *arguments], stdout=subprocess.PIPE, text=True) as one:
        other = subprocess.run([*SSUD, *arguments], capture_output=True, text=True)
        outputs = [one.communicate()[0], other.stdout]
    assert all(path.stat().st_ino == inode for path, inode in finished.items())  # none was written again
    assert [without_scores(out) for out in outputs] == [without_scores(ssud(*arguments, "--no-cache").out)] * 2
