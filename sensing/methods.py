"""The methods that a study can use, by name."""

from collections.abc import Sequence

from sensing.eeg.layout import ElectrodeLayout
from sensing.eeg.methods import (
    classical_methods,
    identity_methods,
    odour_methods,
    preference_methods,
    summaries,
)
from sensing.eeg.networks import Training
from sensing.errors import SensingError
from sensing.fusion.methods import paper_methods
from sensing.instruments import Layout
from sensing.learning.base import Learner
from sensing.learning.linear import LDA, PLS, Ridge
from sensing.learning.method import Method
from sensing.learning.nonlinear import Kernel

AUTO = "auto"
_WORTH_TRYING_ALONE = ("kernel", "dynamics", "derivative-trees")


def find_methods(
    names: Sequence[str], layouts: dict[str, Layout], amounts: bool, training: Training
) -> dict[str, Learner]:
    """The named methods, where "auto" stands for the usual ones. `layouts` are by instrument."""
    usual = _usual_methods(layouts, amounts)
    each = list(layouts.values())
    offered = usual | classical_methods(each, amounts) | preference_methods(each, training)
    if not amounts:
        offered |= {
            **odour_methods(each),
            **identity_methods(each, training),
            **paper_methods(each),
        }
    methods: dict[str, Learner] = {}
    for name in map(str.lower, names):
        if name != AUTO and name not in offered:
            raise SensingError(
                f"this study has no method {name!r}; choose from {AUTO}, {', '.join(offered)}"
            )
        methods |= usual if name == AUTO else {name: offered[name]}
    return methods


def _usual_methods(layouts: dict[str, Layout], amounts: bool) -> dict[str, Learner]:
    if len(layouts) == 1:
        return dict(next(iter(layouts.values())).methods(amounts))
    joined = summaries(list(layouts.values()))
    linear = {"ridge": Ridge()} if amounts else {"lda": LDA()}
    learners = linear | {"pls": PLS(), "kernel": Kernel()}
    methods: dict[str, Learner] = {name: Method(joined, one) for name, one in learners.items()}
    alone: dict[str, Learner] = {}
    for column, (instrument, layout) in enumerate(layouts.items()):
        if isinstance(layout, ElectrodeLayout):
            # EEG is learnt from by window, so the other instrument's features join its own.
            beside = summaries(list(layouts.values()), without=column)
            methods = layout.methods(amounts, column, beside)
            alone |= {f"{instrument}-{n}": m for n, m in layout.methods(amounts, column).items()}
            continue
        for name, method in layout.methods(amounts).items():
            if isinstance(method, Method) and name in (*linear, *_WORTH_TRYING_ALONE):
                moved = method.fresh(features={column: method.features[0]})
                alone[f"{instrument}-{name}"] = moved
    return methods | alone
