"""Holds the signatures and defaults of matbake's MaterialX nodes to those of the MaterialX package.

usage: mtlx_signatures.py FILE.json, where the file is what `cargo run --example mtlx_signatures` prints.
"""

import json
import math
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import MaterialX as mx

# The kinds that matbake refuses by name, and the types that it does not compute.
REFUSED = {"flake2d", "flake3d", "hextilednormalmap", "volumematerial"}
UNBAKED = {"volumeshader", "lightshader"}
SHADERS = {"standard_surface", "open_pbr_surface", "gltf_pbr", "UsdPreviewSurface", "displacement"}


def is_wanted(nodedef: Any) -> bool:
    """Whether matbake must have a nodedef."""
    kind, source = nodedef.getNodeString(), Path(nodedef.getSourceUri()).name
    if kind in REFUSED or nodedef.getType() in UNBAKED or (kind == "mix" and nodedef.getType().endswith("shader")):
        return False
    return kind in SHADERS or source in {
        "stdlib_defs.mtlx",
        "cmlib_defs.mtlx",
        "gltf_pbr.mtlx",
        "usd_preview_surface.mtlx",
    }


def has_default(ours: dict[str, Any], theirs: Any) -> bool:
    """Whether an input of ours has the default of theirs. One that states none is 0 or empty."""
    if "geomprop" in ours or theirs.hasDefaultGeomPropString():
        return bool(ours.get("geomprop") == theirs.getDefaultGeomPropString())
    text, value = theirs.getValueString(), ours["value"]
    if isinstance(value, str):
        return bool(value == text)
    words = text.replace("true", "1").replace("false", "0").split(",") if text else ["0"] * len(value)
    return len(words) == len(value) and all(math.isclose(a, float(b), rel_tol=1e-7) for a, b in zip(value, words))


def differences(ours: dict[str, Any], nodedef: Any) -> Iterator[str]:
    """How a signature of ours differs from the nodedef of its name."""
    version = nodedef.getVersionString()
    theirs = (nodedef.getNodeString(), version, not version or nodedef.getDefaultVersion())
    if (ours["kind"], ours["version"], ours["is_default"]) != theirs:
        yield f"its kind, version and whether that is the default should be {theirs}"
    for side, ports in (("inputs", nodedef.getActiveInputs()), ("outputs", nodedef.getActiveOutputs())):
        expected = [(port.getName(), port.getType()) for port in ports]
        if [(port["name"], port["type"]) for port in ours[side]] != expected:
            yield f"its {side} should be {expected}"
            return
    for port in ours["inputs"]:
        if not has_default(port, nodedef.getActiveInput(port["name"])):
            yield f"the default of {port['name']} differs"


def main() -> None:
    library = mx.createDocument()
    mx.loadLibraries(mx.getDefaultDataLibraryFolders(), mx.getDefaultDataSearchPath(), library)
    theirs = {nodedef.getName(): nodedef for nodedef in library.getNodeDefs()}
    ours = {signature["name"]: signature for signature in json.loads(Path(sys.argv[1]).read_text())}
    faults = [f"{name} is missing" for name, nodedef in theirs.items() if is_wanted(nodedef) and name not in ours]
    for name, signature in ours.items():
        found = differences(signature, theirs[name]) if name in theirs else ["MaterialX has no such nodedef"]
        faults += [f"{name}: {fault}" for fault in found]
    wanted = sum(map(is_wanted, theirs.values()))
    if faults or wanted < 700:
        sys.exit("\n".join(faults) or f"only {wanted} nodedefs were looked for")
    print(f"{len(ours)} signatures of {len({signature['kind'] for signature in ours.values()})} kinds agree")


if __name__ == "__main__":
    main()
