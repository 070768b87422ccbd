#!/usr/bin/env python3
"""Compiles the kernels to all.ptx with NVRTC, which needs no GPU.

    pip install -r .ci/requirements.txt
    python src/learn/cuda/kernels/compile.py [--check]

With --check it fails unless the committed PTX is current. Either way it assembles the kernels for an
H100, which shows what each takes of a block's registers and shared memory.
"""

import ctypes
import re
import sys
from importlib.metadata import files
from pathlib import Path

HERE = Path(__file__).resolve().parent
# Every operation is rounded as IEEE 754 says and none is fused, as on the processor.
OPTIONS = ["--std=c++17", "--fmad=false", "--prec-div=true", "--prec-sqrt=true", "--ftz=false", f"-I{HERE}"]
# Drivers translate PTX for any later architecture.
OLDEST = "compute_70"


def library() -> ctypes.CDLL:
    found = {file.name: str(file.locate()) for file in files("nvidia-cuda-nvrtc-cu12") or []}
    # NVRTC looks for its built-in functions by name, among the libraries already loaded.
    ctypes.CDLL(found["libnvrtc-builtins.so.12.1"], mode=ctypes.RTLD_GLOBAL)
    return ctypes.CDLL(found["libnvrtc.so.12"])


def text(nvrtc: ctypes.CDLL, program: ctypes.c_void_p, what: str) -> str:
    size = ctypes.c_size_t()
    getattr(nvrtc, f"nvrtcGet{what}Size")(program, ctypes.byref(size))
    buffer = ctypes.create_string_buffer(size.value)
    getattr(nvrtc, f"nvrtcGet{what}")(program, buffer)
    return buffer.value.decode()


def compile_for(nvrtc: ctypes.CDLL, *options: str) -> tuple[str, str]:
    """The PTX and the compiler's log."""
    program = ctypes.c_void_p()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), (HERE / "all.cu").read_bytes(), b"all.cu", 0, None, None)
    words = [option.encode() for option in [*OPTIONS, *options]]
    status = nvrtc.nvrtcCompileProgram(program, len(words), (ctypes.c_char_p * len(words))(*words))
    log = text(nvrtc, program, "ProgramLog")
    if status != 0 or "warning" in log:
        sys.exit(log)
    return text(nvrtc, program, "PTX"), log


def main() -> None:
    nvrtc = library()
    ptx, _ = compile_for(nvrtc, f"--gpu-architecture={OLDEST}")
    loose = re.search(r"\b(add|sub|mul|mad)\.f(32|64)\b|\.(approx|ftz|full)\b", ptx)
    if loose:
        sys.exit(f"`{loose[0]}` leaves its rounding to the device")
    _, log = compile_for(nvrtc, "--gpu-architecture=sm_90", "--ptxas-options=-v")
    for name, spilled, used in re.findall(
        r"entry function '(\w+)'.*?(\d+) bytes spill stores.*?Used (.*?)\n", log, re.S
    ):
        print(f"{name}: {used}, {spilled} bytes spilled")
    if "--check" not in sys.argv:
        (HERE / "all.ptx").write_text(ptx)
    elif (HERE / "all.ptx").read_text() != ptx:
        sys.exit("all.ptx is out of date: run this script without --check")


if __name__ == "__main__":
    main()
