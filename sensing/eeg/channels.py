"""Which channels of a file are EEG, and their names in the 10-5 system."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from sensing.recordings import Array

_LONGEST_NAME = 100
_RENAMED = {"T3": "T7", "T4": "T8", "T5": "P7", "T6": "P8"}
_DECORATION = re.compile(r"^(eeg|raw)[\s._:-]*|[\s_-]+(ref|le|ar|avg|[am][12])$|[\s.]+$")
_UNIT = re.compile(r"\s*[(\[]\s*[uµμm]?v\s*[)\]]$|[\s_][uµμm]?v$")
_ELECTRODE = re.compile(
    r"(fp|af[pf]?|f[tcf]?|ff[tc]|f[tc][tc]|t[pt]?|c[pc]?|ttp|ccp|[tc]pp|p|po|ppo|poo|oi?|i|n)"
    r"(z|[1-9]|10)h?|[am][12]"
)
_NUMBERED = re.compile(r"(exg channel|channel|chan|ch|column|[a-h])?[\s_-]*\d+")
_NOT_EEG = re.compile(
    r"eog|ecg|ekg|emg|aux|acc|gyro|trig|status|stim|mark|event|time|count|index|sample|quality"
    r"|batt|resp|temp|label"
)


def electrode_name(name: str) -> str:
    """`T3`, `EEG Fp1-Ref` and `Fc5.` give T7, Fp1 and FC5. Other names are only trimmed."""
    name = name.strip()[:_LONGEST_NAME]
    bare = _DECORATION.sub("", _UNIT.sub("", name.lower())) or name
    if not _ELECTRODE.fullmatch(bare):
        return bare
    spelt = bare.upper().replace("FP", "Fp").replace("Z", "z").replace("H", "h")
    return _RENAMED.get(spelt, spelt)


def is_electrode(name: str) -> bool:
    return bool(_ELECTRODE.fullmatch(electrode_name(name).lower()))


@cache
def mirror_means(electrodes: tuple[str, ...]) -> Array:
    """The matrix that averages each electrode with its mirror image, such as F3 with F4."""
    pairs = [
        re.sub(r"\d+", lambda number: str((int(number[0]) + 1) // 2), name)
        if is_electrode(name)
        else name
        for name in electrodes
    ]
    members = np.array(pairs)[:, None] == np.unique(pairs)
    return np.asarray(members / members.sum(axis=0))


def eeg_channels(names: Sequence[str]) -> list[int]:
    """The places of the electrodes; or, in a cap that numbers its channels, of those."""
    named = [n for n, name in enumerate(names) if is_electrode(name)]
    numbered = [n for n, name in enumerate(names) if _NUMBERED.fullmatch(electrode_name(name))]
    if len(numbered) > len(named):
        return sorted(named + numbered)
    return named or [n for n, name in enumerate(names) if not _NOT_EEG.search(name.lower())]
