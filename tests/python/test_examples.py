"""The examples whose results can be judged. The others are run by products.sh."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib import cbook, image
from scipy import ndimage

from judge import needs_doubles

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("name", ["tutorial.cpp", "tutorial.py"])
def test_the_tutorial_prints_what_its_comments_say(built, name):
    source = EXAMPLES / name
    promised = re.findall(r"(?:cout|print).* (?://|#) (.*)", source.read_text())
    command = [sys.executable, source] if name.endswith(".py") else [built("examples/tutorial")]
    assert len(promised) >= 3
    assert output_of(*command).splitlines() == promised


def test_the_tutorial_is_cut_from_the_examples():
    def squeezed(text):
        return " ".join(text.split())

    names = ["tutorial.cpp", "tutorial.py", "tiled.cl"]
    sources = squeezed("".join((EXAMPLES / name).read_text() for name in names))
    page = (ROOT / "docs" / "tutorial.md").read_text()
    blocks = re.findall(r"```(?:cpp|c|python)\n(.*?)```", page, re.DOTALL)
    assert len(blocks) >= 7
    assert [block for block in blocks if squeezed(block) not in sources] == []


def test_the_regression_knows_its_own_error(built):
    said = output_of(built("examples/regression"))
    assert output_of(sys.executable, EXAMPLES / "regression.py") == said
    _, expected, actual = (float(line.split()[-1]) for line in said.splitlines())
    assert expected / 2 < actual < expected * 2 < 0.05


def test_the_photograph_has_scipys_edges(tmp_path):
    photo = image.imread(cbook.get_sample_data("grace_hopper.jpg"))
    smooth = ndimage.gaussian_filter(ndimage.median_filter(photo.mean(-1), 3), 1.5)
    slope = np.hypot(ndimage.sobel(smooth, 0), ndimage.sobel(smooth, 1))
    labels, _ = ndimage.label(ndimage.binary_closing(slope > 3 * slope.mean()))
    wanted = (np.bincount(labels.ravel()) >= 200)[labels] & (labels > 0)
    output_of(sys.executable, EXAMPLES / "photo.py", tmp_path / "edges.png")
    drawn = image.imread(tmp_path / "edges.png")[..., 0] == 0
    # A slope that is within rounding of the threshold may fall on either side.
    assert np.sum(drawn != wanted) < wanted.sum() / 1000


@needs_doubles
def test_the_poisson_solve_recovers_the_landscape(tmp_path):
    said = output_of(sys.executable, EXAMPLES / "poisson.py", tmp_path / "plot.png")
    errors = re.findall(r"status 0, .* largest error (.*) m", said)
    assert len(errors) == 2
    assert max(map(float, errors)) < 1
    assert image.imread(tmp_path / "plot.png").shape[:2] == (400, 1000)


def test_the_speed_of_waves_is_recovered_in_both_languages(built, tmp_path, monkeypatch):
    monkeypatch.delenv("CLARET_BUILDS")
    for said in (
        output_of(sys.executable, EXAMPLES / "waves.py", tmp_path / "waves.png"),
        output_of(built("examples/waves"), tmp_path / "waves.ppm"),
    ):
        assert int(re.search(r"(\d+)% of the error", said)[1]) < 15
    assert image.imread(tmp_path / "waves.png").shape[:2] == (300, 700)
    assert image.imread(tmp_path / "waves.ppm").shape == (48, 96, 3)


def test_the_classifier_reads_digits_that_it_has_not_seen(tmp_path):
    said = output_of(sys.executable, EXAMPLES / "digits.py", tmp_path / "digits.png")
    assert float(said.split("%")[0]) > 95
    assert image.imread(tmp_path / "digits.png").shape[:2] == (300, 700)


def test_the_mandelbrot_set_is_numpys(built, tmp_path):
    x, y = np.meshgrid(*(np.arange(n, dtype="f4") - mid for n, mid in [(768, 544), (641, 320)]))
    x, y = x / 256, y / 256
    real, imag, steps = x, y, np.zeros(x.shape, int)
    for _ in range(500):
        inside = real * real + imag * imag <= 4
        following = real * real - imag * imag + x, real * imag + imag * real + y
        real, imag = np.where(inside, following, (real, imag))
        steps += inside
    shades = np.where(steps == 500, 0, np.log1p(steps) / np.log1p(500))
    wanted = np.clip(3 * shades[..., None] - np.arange(3), 0, 1) * 255

    said = output_of(built("examples/mandelbrot"), tmp_path / "set.ppm")
    assert f"2 launches\npoints in the set: {np.sum(steps == 500)}\n" in said
    header, pixels = (tmp_path / "set.ppm").read_bytes().split(b"\n255\n", 1)
    assert header == b"P6\n768 641"
    got = np.frombuffer(pixels, np.uint8).reshape(wanted.shape)
    assert np.abs(got + 0.5 - wanted).max() < 0.501  # bytes are truncated
