import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensing.errors import SensingError
from sensing.spectra import envi
from sensing.spectra.layout import BandLayout
from sensing.spectra.read import read_spectra

BANDS = np.arange(400.5, 480, 10)
SPECTRA = np.round(np.random.default_rng(0).uniform(0.1, 0.9, (6, len(BANDS))), 4)
LABELS = ["ripe", "ripe", "ripe", "green", "green", "green"]
HEADER = ["Sample", "Label", *BANDS]
BODY = [[n, label, *row] for n, (label, row) in enumerate(zip(LABELS, SPECTRA, strict=True), 1)]


def lines(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def read(tmp_path, text, **settings):
    (path := tmp_path / "spectra.csv").write_text(text, encoding="utf-8")
    return read_spectra(path, settings)


SAME_SPECTRA = {
    "rows": lines([HEADER, *BODY]),
    "columns": lines(zip(HEADER, *BODY, strict=True)),
    "semicolons and decimal commas": lines([HEADER, *BODY], ";").replace(".", ","),
    "a title": "\ufeffPears, 2024\n\n" + lines([HEADER, *BODY]) + ",,,,\n",
    "units": lines([["Sample", "LABEL", *(f"{band} nm" for band in BANDS)], *BODY]),
    "prefixes": lines([["Sample", "Label", *(f"X{band}" for band in BANDS)], *BODY]),
    "labels last": lines([*row[2:], *row[:2]] for row in [HEADER, *BODY]),
    "falling wavelengths": lines([*row[:2], *row[:1:-1]] for row in [HEADER, *BODY]),
    "totals": lines([HEADER, *BODY, ["Total", "", *SPECTRA.sum(axis=0)]]),
    "a repeated header": lines([HEADER, *BODY[:3], HEADER, *BODY[3:]]),
}


@pytest.mark.parametrize("style", SAME_SPECTRA)
def test_a_table_gives_the_same_spectra_however_it_is_saved(tmp_path, style):
    recordings = read(tmp_path, SAME_SPECTRA[style])
    layout = BandLayout.of(recordings, (), ())
    np.testing.assert_array_equal(layout.wavelengths, BANDS)
    np.testing.assert_array_equal(np.vstack([layout.conform(r) for r in recordings]), SPECTRA)
    assert [recording.columns["label"] for recording in recordings] == LABELS


@pytest.mark.parametrize(("thousands", "decimal"), [",.", ".,", "\u00a0,"])
def test_wavelengths_may_have_thousands_marks_and_come_last(tmp_path, thousands, decimal):
    marks = str.maketrans(",.", thousands + decimal)
    rows = [[0.25 + n % 2, f"{band + 570:,}"] for n, band in enumerate(BANDS)]
    (found,) = read(tmp_path, lines([["pear", "Wavelength"], *rows], ";").translate(marks))
    np.testing.assert_array_equal(found.wavelengths, BANDS + 570)


def test_stacked_tables_are_chosen_by_name_or_number(tmp_path):
    leek = [["Leek", "dry", *BANDS], ["L1", 0.1, *SPECTRA[0]], ["L2", 0.2, *SPECTRA[1]]]
    pear = [["Pear", "dry", *BANDS + 300], ["P1", 0.3, *SPECTRA[2]], ["P2", 0.4, *SPECTRA[3]]]
    text = lines([*leek, [], *pear])
    with pytest.raises(SensingError, match=r"--table: 1 \(Leek\), 2 \(Pear\)"):
        read(tmp_path, text)
    for table in ("pear", "2"):
        assert [r.columns["dry"] for r in read(tmp_path, text, table=table)] == ["0.3", "0.4"]


def test_another_grid_is_resampled_if_it_covers_the_range(tmp_path):
    layout = BandLayout(BANDS, numbered=False)
    (fine,) = read(tmp_path, lines([band, band / 1000] for band in range(390, 500, 3)))
    np.testing.assert_allclose(layout.conform(fine), [BANDS / 1000])
    (short,) = read(tmp_path, lines([band, band / 1000] for band in range(430, 500, 3)))
    with pytest.raises(SensingError, match=r"covers 430 to 499, and the study needs 400\.5"):
        layout.conform(short)


def write_cube(path, cube, interleave="bil", dtype="<u2", extra="", suffix=".raw"):
    """`cube` has shape (lines, samples, bands)."""
    order = {"bsq": (2, 0, 1), "bil": (0, 2, 1), "bip": (0, 1, 2)}[interleave.lower()]
    cube.transpose(order).astype(dtype).tofile(path.with_suffix(suffix))
    wavelengths = "\n,".join(str(400 + 10 * band) for band in range(cube.shape[2]))
    path.write_text(
        f"ENVI\n; bands = 999\ndescription = {{two\nlines = 0}}\nLines = {cube.shape[0]}\n"
        f"samples   = {cube.shape[1]}\nbands = {cube.shape[2]}\ninterleave = {interleave}\n"
        f"data type = { {'u2': 12, 'i4': 3, 'f4': 4}[dtype[1:]] }\n{extra}\n"
        f"{'byte order = 1' if dtype[0] == '>' else ''}\nwavelength = {{\n{wavelengths}\n}}\n",
        encoding="utf-8",
    )
    return path


@given(
    interleave=st.sampled_from(["bil", "bip", "BSQ"]),
    dtype=st.sampled_from(["<u2", ">u2", "<i4", ">f4"]),
    suffix=st.sampled_from(["", ".raw", ".img"]),
    x=st.integers(0, 3),
    y=st.integers(0, 5),
    block=st.sampled_from([1, 60, 10**6]),
)
def test_a_region_has_its_mean_in_every_format(
    tmp_path_factory, interleave, dtype, suffix, x, y, block
):
    cube = np.random.default_rng(1).integers(0, 4000, (8, 5, 6))
    path = tmp_path_factory.mktemp("cube") / "cube.hdr"
    write_cube(path, cube, interleave, dtype, suffix=suffix)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(envi, "_BLOCK_VALUES", block)
        (found,) = read_spectra(path.with_suffix(suffix), {"region": f"{x},{y},2,3"})
    np.testing.assert_allclose(found.values[0], cube[y : y + 3, x : x + 2].mean(axis=(0, 1)))
    assert found.wavelengths.tolist() == [400, 410, 420, 430, 440, 450]


def test_references_calibrate_each_column_and_leave_no_infinity(tmp_path):
    dark = np.full((2, 4, 6), 10)
    white = dark + np.array([100, 200, 400, 800])[:, None]
    white[..., 2] = 10
    write_cube(tmp_path / "darkReference.hdr", dark)
    write_cube(tmp_path / "white.hdr", white)
    path = write_cube(tmp_path / "white_rice.hdr", dark + (white - dark) // 4)
    (found,) = read_spectra(path)
    assert found.faults == ("1 of 6 bands: white is no brighter than dark",)
    layout = BandLayout(found.wavelengths, numbered=False)
    np.testing.assert_allclose(layout.conform(found), 0.25)


def test_a_header_as_it_is_typed_and_data_with_no_extension(tmp_path):
    cube = np.arange(24).reshape(2, 2, 6)
    extra = "Reflectance\u00a0scale  factor\t= 2"
    path = write_cube(tmp_path / "cube.hdr", cube, "BSQ", extra=extra, suffix="")
    assert "; bands = 999" in path.read_text("utf-8") and b"byte order" not in path.read_bytes()
    np.testing.assert_array_equal(read_spectra(path)[0].values[0], cube.mean(axis=(0, 1)) / 2)


def test_ignored_values_and_micrometres(tmp_path):
    cube = np.full((2, 2, 6), 50)
    cube[0, 0] = 9
    extra = "data ignore value = 9\nwavelength units = Micrometers"
    (found,) = read_spectra(write_cube(tmp_path / "cube.hdr", cube, extra=extra))
    assert (found.values.min(), found.wavelengths[0]) == (50, 400_000)


def test_bad_cubes_are_refused_with_the_cause(tmp_path):
    path = write_cube(tmp_path / "cube.hdr", np.ones((4, 4, 6)))
    with pytest.raises(SensingError, match="not within its 4 by 4 pixels"):
        read_spectra(path, {"region": "2 2 3 1"})
    path.with_suffix(".raw").write_bytes(b"12")
    with pytest.raises(SensingError, match=r"cube\.raw: is cut off"):
        read_spectra(path)
    path.with_suffix(".raw").unlink()
    with pytest.raises(SensingError, match="data file is missing"):
        read_spectra(path)
