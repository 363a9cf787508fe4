"""The roles of a smell frame, as Odeuropa names them."""

SMELL_WORD = "Smell_Word"
ROLES = (
    SMELL_WORD,
    "Smell_Source",
    "Quality",
    "Odour_Carrier",
    "Perceiver",
    "Effect",
    "Evoked_Odorant",
    "Creator",
    "Circumstances",
    "Location",
    "Time",
)
