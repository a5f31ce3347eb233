"""Builds the program with make, and puts it into the wheel."""

from __future__ import annotations

import os
import subprocess
import sysconfig
import tempfile
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ProgramHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        folder = self.scratch.name
        # An editable install runs the module from the checkout, and the program from there too.
        build = "build" if version == "editable" else f"{folder}/build"
        command = ["make", "-s", f"-j{os.cpu_count() or 1}", "install-program"]
        subprocess.run([*command, f"BUILD={build}", f"BINDIR={folder}"], cwd=self.root, check=True)
        # One copy goes on PATH, where it starts without Python; the module always finds the other.
        os.link(f"{folder}/tirsched", f"{folder}/own")
        build_data["shared_scripts"][f"{folder}/tirsched"] = "tirsched"
        build_data["force_include"][f"{folder}/own"] = "tirsched/tirsched"
        build_data["pure_python"] = False
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data["tag"] = f"py3-none-{platform}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
