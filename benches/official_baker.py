"""Times `matbake bake --preset materialx` beside MaterialX's `baketextures`. scripts/bench-materialx runs this.

Each time is that of a whole process, from the document to its baked document and PNG files, at one size and on the same
cores. The two take turns, after a run of each that is not counted and fills the driver's shader cache. The best counts.

Both must do the same work, but the official baker sees only a material's inputs that go through an output. So a document
is timed as it stands only if the two write equally many images of it. Otherwise both get a copy in which each input or
output that has a reference picture feeds a material of its own. If the counts still differ, the row is in no mean.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import MaterialX as mx

CONSTANT = """<materialx version="1.39">
  <standard_surface name="shader" type="surfaceshader" />
  <surfacematerial name="plain" type="material">
    <input name="surfaceshader" type="surfaceshader" nodename="shader" />
  </surfacematerial>
</materialx>"""


@dataclass
class Run:
    seconds: float
    images: int
    megabytes: float


@dataclass
class Bakers:
    matbake: Path
    baketextures: Path
    output: Path

    def run(self, command: list[str | Path]) -> Run:
        shutil.rmtree(self.output, ignore_errors=True)
        self.output.mkdir()
        start = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - start
        if done.returncode:
            raise RuntimeError(f"{command}: {done.stdout}{done.stderr}")
        sizes = [image.stat().st_size for image in self.output.rglob("*.png")]
        return Run(seconds, len(sizes), sum(sizes) / 1e6)

    def both(self, document: Path, search: list[Path], size: int) -> tuple[Run, Run]:
        """The official baker's run, and matbake's."""
        official: list[str | Path] = [self.baketextures, document, self.output / "baked.mtlx"]
        official += [f"--width={size}", f"--height={size}", *(f"--path={folder}" for folder in search)]
        ours: list[str | Path] = [self.matbake, "bake", document, "--preset=materialx", "-o", self.output]
        # The official baker has 8 bits and no dither.
        ours += [f"--size={size}", "--depth=8", "--no-dither", *(f"--library={folder}" for folder in search)]
        return self.run(official), self.run(ours)

    def do_the_same(self, document: Path, search: list[Path]) -> bool:
        """Whether both write images of it, and equally many. Some documents have a node that one of them refuses."""
        try:
            official, ours = self.both(document, search, 64)
        except RuntimeError:
            return False
        return official.images == ours.images > 0


def with_a_material_for_each(source: Path, ports: list[str], search: list[Path], target: Path) -> None:
    """Writes the document with its materials replaced."""
    library, document, path = mx.createDocument(), mx.createDocument(), mx.getDefaultDataSearchPath()
    mx.loadLibraries(mx.getDefaultDataLibraryFolders(), path, library)
    for folder in search:
        path.append(str(folder))
    mx.readFromXmlFile(document, str(source), path)
    document.setDataLibrary(library)
    for element in [*document.getMaterialNodes(), *document.getLooks()]:
        document.removeChild(element.getName())
    for number, name in enumerate(ports):
        port = document.getDescendant(name)
        if port.isA(mx.Input) and not port.getNodeName():
            port = port.getConnectedOutput()
        graph = port.getParent().getParent() if port.isA(mx.Input) else port.getParent()
        kind, node, lane = port.getType(), port.getNodeName(), port.getOutputString()
        if kind not in ["float", "color3"]:
            convert = graph.addNode("convert", f"timed_convert_{number}", "color3")
            link(convert.addInput("in", kind), node, lane)
            kind, node, lane = "color3", convert.getName(), ""
        output = graph.addOutput(f"timed_output_{number}", kind)
        link(output, node, lane)
        shader = document.addNode("standard_surface", f"timed_shader_{number}", "surfaceshader")
        shader.addInput("specular_roughness" if kind == "float" else "base_color", kind).setConnectedOutput(output)
        document.addMaterialNode(f"timed_{number}", shader)
    options = mx.XmlWriteOptions()
    options.writeXIncludeEnable = False
    mx.writeToXmlFile(document, str(target), options)


def link(port: Any, node: str, output: str) -> None:
    port.setNodeName(node)
    if output:
        port.setOutputString(output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matbake", type=Path)
    parser.add_argument("baketextures", type=Path)
    examples = os.environ.get("MATBAKE_MTLX_EXAMPLES")
    parser.add_argument("--examples", type=Path, default=examples, required=not examples)
    parser.add_argument("--size", type=int, default=2048)
    parser.add_argument("--runs", type=int, default=2)
    parser.add_argument("--only", nargs="+", help="the names of the documents to time")
    args = parser.parse_args()
    root = args.examples.resolve()
    ratios: dict[str, list[float]] = {"procedural": [], "images": []}

    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        bakers = Bakers(args.matbake, args.baketextures, folder / "out")
        print(f"At {args.size}², on {len(os.sched_getaffinity(0))} cores, the best of {args.runs}.\n")
        print("| document | kind | form | images | official, s | matbake, s | ratio | official, MB | matbake, MB |")
        print("|---|---|---|--:|--:|--:|--:|--:|--:|")
        for entry in json.loads((root / "index.json").read_text())["documents"]:
            pictured = [reference for reference in entry["references"] if "png" in reference]
            ports = list(dict.fromkeys(reference.get("shader_input") or reference["output"] for reference in pictured))
            if not ports or (args.only and entry["name"] not in args.only):
                continue
            document, form = root / entry["document"], "as it stands"
            search, kind = [document.parent, root], "images" if entry["images"] else "procedural"
            try:
                if not bakers.do_the_same(document, search):
                    with_a_material_for_each(document, ports, search, folder / "copy.mtlx")
                    document, form = folder / "copy.mtlx", "a material for each"
                    bakers.both(document, search, 64)
                runs = [bakers.both(document, search, args.size) for _ in range(args.runs)]
            except RuntimeError as error:
                print(f"| `{entry['name']}` | {kind} | failed: in no mean | | | | | | |", flush=True)
                print(error, file=sys.stderr)
                continue
            official, ours = (min(each, key=lambda run: run.seconds) for each in zip(*runs))
            ratio, is_alike = official.seconds / ours.seconds, official.images == ours.images > 0
            ratios[kind] += [ratio] if is_alike else []
            images = ours.images if is_alike else f"{official.images} and {ours.images}: in no mean"
            times = f"{official.seconds:.2f} | {ours.seconds:.3f} | {ratio:.1f}"
            sizes = f"{official.megabytes:.1f} | {ours.megabytes:.1f}"
            print(f"| `{entry['name']}` | {kind} | {form} | {images} | {times} | {sizes} |", flush=True)

        print()
        for kind, found in ratios.items():
            if found:
                mean = statistics.geometric_mean(found)
                print(f"{kind}: {mean:.1f} times as fast in the geometric mean of {len(found)}, least {min(found):.1f}")
        (folder / "constant.mtlx").write_text(CONSTANT)
        official, ours = bakers.both(folder / "constant.mtlx", [], args.size)
        print(f"starting, as a document with no image shows: {official.seconds:.2f} s and {ours.seconds:.3f} s")


if __name__ == "__main__":
    main()
