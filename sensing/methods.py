"""The methods that a study can use, by name."""

from collections.abc import Sequence

from sklearn.base import clone

from sensing.errors import SensingError
from sensing.fusion.methods import paper_methods
from sensing.instruments import Layout
from sensing.learning.linear import LDA, PLS, Ridge
from sensing.learning.method import Method
from sensing.learning.nonlinear import Kernel

AUTO = "auto"


def find_methods(
    names: Sequence[str], layouts: dict[str, Layout], amounts: bool
) -> dict[str, Method]:
    """The named methods, where "auto" stands for the usual ones. `layouts` are by instrument."""
    usual = _usual_methods(layouts, amounts)
    offered = usual | ({} if amounts else paper_methods(list(layouts.values())))
    methods: dict[str, Method] = {}
    for name in map(str.lower, names):
        if name != AUTO and name not in offered:
            raise SensingError(
                f"this study has no method {name!r}; choose from {AUTO}, {', '.join(offered)}"
            )
        methods |= usual if name == AUTO else {name: offered[name]}
    return methods


def _usual_methods(layouts: dict[str, Layout], amounts: bool) -> dict[str, Method]:
    if len(layouts) == 1:
        return next(iter(layouts.values())).methods(amounts)
    joined = {column: layout.summary() for column, layout in enumerate(layouts.values())}
    linear = {"ridge": Ridge()} if amounts else {"lda": LDA()}
    learners = linear | {"pls": PLS(), "kernel": Kernel()}
    methods = {name: Method(joined, learner) for name, learner in learners.items()}
    for column, (instrument, layout) in enumerate(layouts.items()):
        for name, method in layout.methods(amounts).items():
            if name in (*linear, "kernel", "dynamics", "derivative-trees"):
                alone = clone(method).set_params(features={column: method.features[0]})
                methods[f"{instrument}-{name}"] = alone
    return methods
