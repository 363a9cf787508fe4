"""`smellkg detect`'s networks and crops in eager fp32 torch, one picture after another.

Usage: viewing.py PICTURE... It prints each picture's candidates as `detect --json` does.
"""

import json
import sys

from detectors import runtime
from smellkg import Analyst
from smellkg.json_output import sightings_json

if __name__ == "__main__":
    runtime.load = lambda name, identity, build, **options: runtime.in_torch(build()[0])
    analyst = Analyst()
    for path in sys.argv[1:]:
        sightings = analyst.detect(path, min_score=0).sightings
        print(json.dumps({"file": path, "objects": sightings_json(sightings, analyst.vocabulary)}))
