"""The LLVM and linker that some wheels carry."""

import os
from pathlib import Path


def use_if_present() -> None:
    folder = Path(__file__).with_name("llvm")
    for library in folder.glob("lib/libLLVM*"):
        os.environ.setdefault("BRILGPU_LLVM", str(library))
        os.environ.setdefault("BRILGPU_LLD", str(folder / "bin" / "lld"))
