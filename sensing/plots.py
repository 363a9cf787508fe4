"""Figures, drawn without pyplot so that no display is needed."""

import io
import warnings
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from sensing.design import Design
from sensing.eeg.layout import ElectrodeLayout
from sensing.eeg.trials import BANDS, RATE
from sensing.enose.layout import SensorLayout
from sensing.errors import SensingError
from sensing.fusion.experiment import Cell
from sensing.instruments import Layout
from sensing.learning.base import are_amounts
from sensing.learning.method import Joined
from sensing.recordings import Array, Recording
from sensing.spectra.layout import BandLayout

_MOST_CURVES = 150
_MOST_PANELS = 12
_MOST_IN_LEGEND = 20
_WAVELENGTH = "wavelength or wavenumber"  # files seldom say which

# Labels are the user's text, so a $ in one must not start a formula.
_style = mpl.rc_context(
    {
        "text.parse_math": False,
        "svg.fonttype": "none",
        "font.size": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "figure.constrained_layout.use": True,
    }
)


@_style
def render(figure: Figure, file_type: str) -> bytes:
    content = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(content, format=file_type, dpi=130)
    return content.getvalue()


def save(figure: Figure, path: Path) -> None:
    if (file_type := path.suffix.lower()[1:]) not in ("png", "svg", "pdf"):
        raise SensingError(f"{path}: a plot's name must end in .png, .svg or .pdf")
    path.write_bytes(render(figure, file_type))


@_style
def recordings_figure(recordings: Sequence[Recording], instrument: str) -> Figure:
    """A panel for each sensor, or one for spectra, features or EEG. Gaps are left open."""
    first, shown = recordings[0], recordings[:: 1 + len(recordings) // _MOST_CURVES]
    if instrument == "eeg":
        figure = _traces_figure(first)
    elif first.values.shape[1] == 1:
        figure, (axes,) = _panels(1)
        axes.plot(np.hstack([one.values for one in shown]), linewidth=0.6)
        axes.set(xlabel="feature", yscale="symlog")
        axes.yaxis.set_major_formatter("{x:g}")
    else:
        figure, panels = _panels(len(first.channels))
        points = "seconds" if first.interval else "reading"
        if instrument == "spectra":
            points = "band" if first.wavelengths is None else _WAVELENGTH
        for n, axes in enumerate(panels):
            for one in shown:
                steps = np.arange(one.values.shape[1]) * (one.interval or 1)
                axes.plot(
                    steps if one.wavelengths is None else one.wavelengths, one.values[n], lw=1
                )
            axes.set(title=first.channels[n], xlabel=points)
    figure.suptitle(first.path.name)
    return figure


@_style
def signals_figure(design: Design) -> Figure:
    """Each channel's median curve for each class, or for each fifth of an amount's range."""
    members = _members(design.y)
    channels: dict[str, tuple[Layout, list[Array]]] = {}
    for column, (instrument, layout) in enumerate(design.layouts.items()):
        curves = [layout.curves(signal) for signal in design.X[:, column]]
        for name in list(curves[0])[:_MOST_PANELS]:
            title = f"{instrument}: {name}" if len(design.layouts) > 1 else name
            channels[title] = layout, [one[name] for one in curves]
    figure, panels = _panels(len(channels))
    for axes, (title, (layout, rows)) in zip(panels, channels.items(), strict=True):
        length = min(map(len, rows))
        table = np.array([row[:length] for row in rows])
        unit, points = _axis(layout, length)
        for colour, mask in zip(_colours(len(members)), members.values(), strict=True):
            axes.plot(points, np.median(table[mask], axis=0), color=colour, linewidth=1)
        axes.set(title=title, xlabel=unit)
    if len(members) <= _MOST_IN_LEGEND:
        figure.legend(panels[0].lines, list(members), loc="outside right upper")
    return figure


@_style
def scalp_figure(design: Design, labels: Array) -> Figure | None:
    """Each label's mean band power over the scalp; None without four known electrodes."""
    found = [
        (n, a) for n, a in enumerate(design.layouts.values()) if isinstance(a, ElectrodeLayout)
    ]
    if not found:
        return None
    import mne

    column, layout = found[0]
    montage = mne.channels.make_standard_montage("colin27_1005")
    placed = [n for n, name in enumerate(layout.electrodes) if name in montage.ch_names]
    if len(placed) < 4:
        return None
    info = mne.create_info([layout.electrodes[n] for n in placed], RATE, "eeg").set_montage(montage)
    power = np.array([trial.power.mean(axis=0) for trial in design.X[:, column]])
    decibels = 10 / np.log(10) * power.reshape(len(power), len(BANDS), -1)[..., placed]
    members = list(_members(labels).items())[:_MOST_PANELS]
    means = np.array([decibels[mask].mean(axis=0) for _, mask in members])
    figure = Figure((10, 0.8 + 1.8 * len(members)))
    grid = figure.subplots(len(members), len(BANDS), squeeze=False)
    for k, (band, (low, high)) in enumerate(BANDS.items()):
        limits = means[:, k].min(), means[:, k].max()
        for axes, values in zip(grid[:, k], means[:, k], strict=True):
            image, _ = mne.viz.plot_topomap(
                values, info, axes=axes, vlim=limits, cmap="viridis", contours=0, show=False
            )
        grid[0, k].set_title(f"{band}, {low} to {high} Hz")
        figure.colorbar(image, ax=grid[:, k], location="bottom", shrink=0.8, label="dB µV²/Hz")
    for axes, (name, _) in zip(grid[:, 0], members, strict=True):
        axes.set_ylabel(name)
    return figure


@_style
def embedding_figure(design: Design) -> Figure:
    """The first two principal components. They are blind to the labels, and so cannot flatter."""
    from sklearn.decomposition import PCA

    features = Joined({n: one.summary() for n, one in enumerate(design.layouts.values())})
    values = features.fit_transform(design.X)
    pca = PCA(2, random_state=0)
    points = pca.fit_transform(np.c_[values, np.zeros(len(values))])
    colourings = {design.target.column: design.y}
    if design.scored_by.count <= _MOST_IN_LEGEND < len(design.y):
        colourings[design.scored_by.name] = design.scored_by.groups
    figure = Figure((10, 4.5))
    for axes, (title, labels) in zip(
        figure.subplots(1, len(colourings), squeeze=False)[0], colourings.items(), strict=True
    ):
        if are_amounts(labels):
            figure.colorbar(axes.scatter(*points.T, c=labels, s=14), ax=axes)
        else:
            names = np.unique(labels)
            dots = [
                axes.scatter(*points[labels == name].T, color=colour, s=14)
                for name, colour in zip(names, _colours(len(names)), strict=True)
            ]
            if len(names) <= _MOST_IN_LEGEND:
                axes.legend(dots, names, loc="upper left", bbox_to_anchor=(1, 1))
        first, second = (f"{share:.0%} of the variance" for share in pca.explained_variance_ratio_)
        axes.set(title=f"By {title}", xlabel=f"PC 1, {first}", ylabel=f"PC 2, {second}")
    return figure


@_style
def outcome_figure(truth: Array, predicted: Array) -> Figure:
    """A confusion matrix; for amounts, predicted against measured."""
    if are_amounts(truth):
        figure = Figure((5, 4.5))
        axes = figure.subplots()
        axes.scatter(truth, predicted, s=12, alpha=0.7)
        axes.axline((truth.mean(), truth.mean()), slope=1, color="grey", linewidth=1)
        axes.set(xlabel="measured", ylabel="predicted")
        return figure
    from sklearn.metrics import confusion_matrix

    names = np.union1d(truth, predicted)
    counts = confusion_matrix(truth, predicted, labels=names)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    side = min(10, 3.5 + 0.15 * len(names))
    figure = Figure((side, side))
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    size = min(9, 350 / len(names))
    axes.set_xticks(range(len(names)), names, rotation=90, fontsize=size)
    axes.set_yticks(range(len(names)), names, fontsize=size)
    axes.set(xlabel="predicted", ylabel="true")
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, counts[row, column], ha="center", va="center", c=colour, size=size)
    return figure


@_style
def stability_figure(cells: Sequence[Cell]) -> Figure:
    """Box plots of the runs, as in the paper's Fig. 9, with a row for each set of instruments."""
    views = list(dict.fromkeys(cell.instruments for cell in cells))
    machines = list(dict.fromkeys(cell.classifier for cell in cells))
    figure = Figure((10, 2.6 * len(views)))
    figure.subplots(len(views), len(machines), sharey=True)
    for axes, (view, machine) in zip(figure.axes, product(views, machines), strict=True):
        here = [c for c in cells if (c.instruments, c.classifier) == (view, machine)]
        axes.boxplot([c.accuracies for c in here], tick_labels=[c.features for c in here])
        axes.set(title=machine, ylabel=view if machine == machines[0] else "")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _axis(layout: Layout, count: int) -> tuple[str, Array]:
    """The unit and the places of the first points of a layout's curves."""
    steps = np.arange(count)
    if isinstance(layout, BandLayout):
        return "band" if layout.numbered else _WAVELENGTH, layout.wavelengths[:count]
    if not isinstance(layout, SensorLayout):
        return "Hz", steps
    if layout.one_per_row:
        return "feature", steps
    readings = steps * (layout.length // layout.readings)  # long curves are averaged down
    return ("seconds", readings * layout.interval) if layout.interval else ("reading", readings)


def _members(y: Array) -> dict[str, Array]:
    """A mask for each class, or for each fifth of the amounts."""
    if not are_amounts(y):
        return {str(label): y == label for label in np.unique(y)}
    edges = np.quantile(y, np.linspace(0, 1, 6))
    fifths = np.searchsorted(edges[1:-1], y)
    return {f"{edges[k]:.3g} to {edges[k + 1]:.3g}": fifths == k for k in np.unique(fifths)}


def _traces_figure(recording: Recording) -> Figure:
    """The first half minute of each channel, one below another."""
    interval = recording.interval or 1
    values = np.ma.masked_invalid(recording.values[:, : round(30 / interval)])
    values = values - values.mean(axis=1, keepdims=True)
    gap = 6 * float(np.median(values.std(axis=1).filled(0))) or 1
    levels = -gap * np.arange(len(values))
    figure = Figure((10, 1.5 + 0.25 * len(values)))
    axes = figure.subplots()
    axes.plot(np.arange(values.shape[1]) * interval, values.T + levels, color="C0", linewidth=0.4)
    axes.set_yticks(levels, recording.channels)
    axes.set(xlabel=f"seconds; the channels are {gap:.3g} µV apart", ylim=(levels[-1] - gap, gap))
    return figure


def _panels(count: int) -> tuple[Figure, list[Axes]]:
    columns = min(count, 3 if count <= 9 else 4)
    rows = -(-count // columns)
    figure = Figure((10, max(4, 2 * rows)))
    return figure, [figure.add_subplot(rows, columns, n + 1) for n in range(count)]


def _colours(count: int) -> Array:
    if count <= 20:
        return np.asarray(mpl.colormaps["tab10" if count <= 10 else "tab20"](np.arange(count)))
    return np.asarray(mpl.colormaps["turbo"](np.linspace(0, 1, count)))
