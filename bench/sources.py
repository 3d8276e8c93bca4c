"""Where the kernels are, in each language."""

from pathlib import Path

BENCH = Path(__file__).parent
CLASSIC = sorted(BENCH.glob("kernels/*.cl"))
ADDED = sorted(BENCH.glob("added/*.cl"))
CUDA = sorted(BENCH.glob("cuda/*.cu"))
SOURCES = {
    "opencl": CLASSIC + ADDED,
    "cuda": CUDA,
    # Only names: make_compiled.py writes these among the inputs.
    "spirv": [source.with_suffix(".spv") for source in CLASSIC + ADDED],
    "ptx": [source.with_suffix(".ptx") for source in CUDA],
}
LAUNCH_FILES = {
    ".cl": "launch.json",
    ".cu": "launch_cuda.json",
    ".spv": "launch_spirv.json",
    ".ptx": "launch_ptx.json",
}


def launch_file(data: Path, source: Path) -> Path:
    """A kernel's sources share one folder of inputs, and each has its own launch file."""
    return data / source.stem / LAUNCH_FILES[source.suffix]
