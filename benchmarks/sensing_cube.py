"""The peak memory of reading a 2 GB cube in each interleave. Linux only; it needs 2 GB of disk.

python -m benchmarks.sensing_cube
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

LINES, SAMPLES, BANDS = 1500, 1344, 520

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        header = Path(folder, "cube.hdr")
        line = np.random.default_rng(0).integers(4096, size=SAMPLES * BANDS, dtype="<u2")
        with header.with_suffix(".raw").open("wb") as data:
            for _ in range(LINES):
                data.write(line.tobytes())
        for interleave in ("bil", "bip", "bsq"):
            header.write_text(
                f"ENVI\nlines = {LINES}\nsamples = {SAMPLES}\nbands = {BANDS}\n"
                f"data type = 12\ninterleave = {interleave}\n"
            )
            command = [Path(sys.executable).with_name("smellkg"), "sense", "inspect", header]
            subprocess.run(command, check=True, capture_output=True)  # type: ignore[arg-type]
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
        print(f"{LINES * line.nbytes / 1e9:.1f} GB cube: at most {peak / 1e6:.0f} MB")
