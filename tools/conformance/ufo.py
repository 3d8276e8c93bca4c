"""UFO's image-processing kernels, which have no expected values: each must compile."""

import re
from functools import partial
from pathlib import Path

from .suite import Job, Result, Workspace, require_count

FILES = 41
USES_IMAGES = re.compile(r"\b(image[123]d\w*_t|sampler_t)\b")
# Not OpenCL C, but a printf format from which UFO makes some.
TEMPLATE = "ocl-1liner-skel.cl"
# What UFO's host code defines.
OPTIONS = {
    "bin-voxels.cl": ["-DEDGE=3"],
    "med-mad-reject-2d.cl": ["-DBOXSIZE=5"],
    "median.cl": ["-DMEDIAN_BOX_SIZE=3"],
}


def jobs(packages: Path) -> list[Job]:
    files = [
        path
        for path in sorted(packages.glob("usr/share/ufo/*.cl"))
        if path.name != TEMPLATE and not USES_IMAGES.search(path.read_text())
    ]
    require_count("image-free UFO files", len(files), FILES)
    return [Job(path.name, partial(build, path)) for path in files]


def build(path: Path, workspace: Workspace) -> list[Result]:
    if "kernel" in path.read_text():
        built = workspace.build(str(path), OPTIONS.get(path.name, []))
    else:
        built = workspace.brilgpu("check", str(path))
    if built.status != 0:
        return [Result("build", "failed", built.complaint())]
    return [Result("build", "passed")]
