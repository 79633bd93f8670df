"""Bakes sets with the binary that MATBAKE names, and gives them to other people's validators and decoders."""

import functools
import itertools
import json
import os
import shutil
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

import MaterialX as mx
import numpy as np
from pxr import Sdf, Usd, UsdGeom, UsdShade, UsdUtils, UsdValidation

from readers import Ktx2, Texels, exr, glb, picture, psnr, with_four_channels
from transcoders import astc_levels, through_astcenc, uastc_levels

MATERIAL = Path(__file__).with_name("five_maps.ron")
EDGES = Path(__file__).with_name("edges.ron")
LAYERS = Path(__file__).with_name("layers.ron")
MOLEN = Path(__file__).parents[2] / "examples/garden_wall.matgraph.json"
TILES = Path(__file__).parents[2] / "examples/materialx/glazed_tiles.mtlx"
WIDE = Path(__file__).with_name("wide.mtlx")
# Several bands, odd levels and part blocks. ktx2check wants the last level padded to 4 bytes, which the
# specification does not, so the texels come to a multiple of 4.
SIZE = "150x134"

# By vkFormat: BC1 and BC3 in sRGB. Their blocks are decoded from the KTX2 files, which have the same ones.
UNKNOWN_TO_PILLOW_IN_DDS = {132, 138}

# Khronos' glTF validator is only a library.
VALIDATE_GLTF = """
const [fs, path, file] = [require("fs"), require("path"), process.argv[1]];
const read = async (uri) => fs.readFileSync(path.join(path.dirname(file), decodeURIComponent(uri)));
require("gltf-validator").validateBytes(fs.readFileSync(file), {externalResourceFunction: read})
    .then((report) => console.log(JSON.stringify(report.issues)));
"""
KTX2_IS_UNKNOWN = {"IMAGE_UNRECOGNIZED_FORMAT", "UNSUPPORTED_EXTENSION", "UNUSED_OBJECT", "VALUE_NOT_IN_LIST"}


@functools.cache
def materialx_library() -> mx.Document:
    library = mx.createDocument()
    mx.loadLibraries(mx.getDefaultDataLibraryFolders(), mx.getDefaultDataSearchPath(), library)
    return library


class Sets(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def call(self, *command: str | Path) -> str:
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, f"{command}: {done.stdout}{done.stderr}")
        return done.stdout

    def bake(self, graph: str | Path, options: str, size: str = SIZE) -> dict[str, Path]:
        """The file of each map."""
        output = tempfile.mkdtemp(dir=self.folder)
        report = self.call(
            os.environ["MATBAKE"], "bake", graph, "-o", output, "--json", "--size", size, *options.split()
        )
        return {file["map"]: Path(file["path"]) for file in json.loads(report)["bakes"][0]["files"]}

    def reference(self, graph: str | Path, options: str = "", size: str = SIZE) -> dict[str, Ktx2]:
        """The bake's own texels, which such a file holds as they are."""
        files = self.bake(graph, f"--format ktx2 --zstd 0 {options}", size)
        return {name: Ktx2(path) for name, path in files.items()}

    def assert_same(self, found: Texels, expected: Texels) -> None:
        np.testing.assert_array_equal(found, expected, strict=True)

    def awkward_graphs(self) -> list[tuple[str | Path, str]]:
        """Each with its options. The first has a name that must be escaped."""
        named = Path(shutil.copy(MATERIAL, self.folder / "mur d'été & #1 50%.ron"))
        parts = [(MOLEN, "--only normal"), (LAYERS, "--only base,clearcoat,sheen,anisotropy,transmission")]
        return [(named, ""), (MOLEN, ""), *parts, ("library:emissive-strip", "--supersample 8")]

    def test_khronos_accepts_every_kind_of_ktx2(self) -> None:
        kinds = ["", "--zstd 0", "--no-mips", "--compress bc,height=bc", "--compress bc --zstd 0", "--zstd 0 --depth 8"]
        kinds += ["--compress bc1", "--compress bc3"]
        kinds += [f"--compress {kind} --zstd {level}" for kind in ["astc", "astc-6x6", "uastc"] for level in [0, 3]]
        for options in kinds + [f"--depth {depth}" for depth in ["16", "16f", "32f"]]:
            files = [self.bake(graph, f"--format ktx2 {options}").values() for graph in [MATERIAL, LAYERS]]
            for path in itertools.chain(*files):
                file = bytearray(path.read_bytes())
                scheme, descriptor = struct.unpack_from("<2I", file, 44)
                # This release wants bytesPlane0 to be 0 under zstd, a rule that Khronos has since reversed.
                if scheme:
                    file[descriptor + 20] = 0
                path.write_bytes(file)
                self.assertEqual(self.call("ktx2check", path), "")
        path.write_bytes(file[:-1])
        self.assertRaises(AssertionError, self.call, "ktx2check", path)

    def test_zstd_levels_inflate_to_the_plain_ones(self) -> None:
        expected = self.reference(MATERIAL)
        for name, path in self.bake(MATERIAL, "--format ktx2").items():
            self.assertEqual(Ktx2(path).levels, expected[name].levels)

    def test_pngs_are_valid_and_hold_the_texels(self) -> None:
        for options in ["", "--depth 16", "--preset gltf", "--preset unity-hdrp"]:
            self.call("pngcheck", "-q", *(p for p in self.bake(MATERIAL, options).values() if p.suffix == ".png"))
        for options in ["--depth 8", "--only height", "--depth 8 --supersample 2"]:
            expected = self.reference(MATERIAL, options)
            for name, path in self.bake(MATERIAL, f"--format png {options}").items():
                found, texels = picture(path), expected[name].texels(0)
                is_opaque = texels.shape[2] == 4 and texels[..., 3].min() == 255
                self.assert_same(found, texels[..., :3] if is_opaque else texels)

    def test_large_smooth_maps_hold_the_texels(self) -> None:
        """These have the long and distant matches that small maps lack."""
        for container, depth, read in [("png", "8", picture), ("exr", "32f", exr)]:
            options = f"--only base,height --depth {depth}"
            expected = self.reference("library:ceramic-tile", options, "1024x520")
            for name, path in self.bake("library:ceramic-tile", f"--format {container} {options}", "1024x520").items():
                found = read(path)
                self.assert_same(found, expected[name].texels(0)[..., : found.shape[2]])

    def test_exrs_hold_the_texels(self) -> None:
        for graph, options in [(MATERIAL, "--depth 16f"), (MATERIAL, "--depth 32f"), (MOLEN, "--depth 16f")]:
            expected = self.reference(graph, options)
            for name, path in self.bake(graph, f"--format exr {options}").items():
                found, straight = exr(path), expected[name].texels(0)
                if name == "base":
                    np.testing.assert_allclose(found[..., :3], straight[..., :3] * straight[..., 3:], 2e-3, 1e-7)
                    found, straight = found[..., 3], straight[..., 3]
                self.assert_same(found, straight)

    def test_blocks_decode_to_nearly_the_texels(self) -> None:
        for effort in ["fast", "default", "best"]:
            self.check_blocks(f"--compress bc,height=bc --effort {effort}", [146, 141, 145, 139, 143], 40)
            self.check_blocks(f"--compress bc1,height=bc --effort {effort} --depth 8", [138, 141, 131, 139, 132], 33)
        self.check_blocks("--compress bc3,height=bc --depth 8", [138, 141, 137, 139, 138], 33)

    def check_blocks(self, options: str, formats: list[int], least_psnr: int) -> None:
        plain = self.reference(MATERIAL, "--depth 8" if "--depth 8" in options else "--depth height=8")
        blocks = self.reference(MATERIAL, options)
        self.assertEqual([file.format for file in blocks.values()], formats)
        for name, path in self.bake(MATERIAL, f"--format dds {options}").items():
            self.assertEqual(path.read_bytes()[148:], b"".join(blocks[name].levels))
            if blocks[name].format not in UNKNOWN_TO_PILLOW_IN_DDS:
                self.assert_same(picture(path), blocks[name].texels(0))
            # The smallest levels have a whole repeat in a block, and no encoder could do them justice.
            for level in range(3):
                found, expected = blocks[name].texels(level), plain[name].texels(level)
                # Pillow gives BC6H as bytes.
                expected = np.clip(expected, 0, 1) * 255 if blocks[name].format == 143 else expected
                channels = 2 if name == "normal" else found.shape[2]
                quality = psnr(found[..., :channels], expected[..., :channels])
                self.assertGreater(quality, least_psnr - 5 * level, f"{options}: {name} {level}")

    def test_signed_maps_hold_the_values(self) -> None:
        floats = self.reference(LAYERS, "--depth 32f")
        for name, limit, lanes in [("flow", 1, 2), ("tilt", 2, 1), ("bent", 1, 3)]:
            expected = floats[name].texels(0)[..., :lanes]
            self.assertLess(expected.min(), -0.1)
            self.assert_same(exr(self.bake(LAYERS, "--format exr --depth 32f")[name])[..., :lanes], expected)
            biased = picture(self.bake(LAYERS, "")[name])[..., :lanes]
            self.assert_same(biased.astype(int) - 128, self.reference(LAYERS)[name].texels(0)[..., :lanes].astype(int))
            for depth, greatest in [(8, 127), (16, 32767)]:
                signed = self.reference(LAYERS, f"--depth {depth}")[name]
                for level in range(len(signed.levels)):
                    found, mean = (file.texels(level)[..., :lanes] for file in [signed, floats[name]])
                    np.testing.assert_allclose(found, mean / limit * greatest, 0, 0.51)

    def test_signed_blocks_decode_to_nearly_the_texels(self) -> None:
        # Pillow adds 128 to what it decodes.
        expected = self.reference(LAYERS)["flow"].texels(0).astype(int) + 128
        found = picture(self.bake(LAYERS, "--format dds --compress bc")["flow"])
        self.assertGreater(psnr(found[..., :2], expected), 48)
        self.assert_same(self.reference(LAYERS, "--compress bc")["flow"].texels(0)[..., :2], found[..., :2])

    def test_bc7_reaches_40_db_on_base_colours(self) -> None:
        for graph, name in [(str(MOLEN), "baseColor"), ("library:brick", "base")]:
            [expected] = self.bake(graph, f"--only {name}", "512").values()
            [found] = self.bake(graph, f"--only {name} --format dds --compress bc --no-mips", "512").values()
            self.assertGreaterEqual(psnr(picture(found)[..., :3], picture(expected)[..., :3]), 40, graph)

    def assert_keeps_alpha(self, found: Texels, expected: Texels, name: str) -> None:
        """The base colour is a cut-out, and the other maps are opaque."""
        least = 128 if name == "base" else 255
        self.assert_same(found[..., 3] >= least, expected[..., 3] >= least)

    def test_astcenc_decodes_every_level_to_nearly_the_texels(self) -> None:
        plain = self.reference(MATERIAL, "--depth 8 --no-dither")
        for kind, formats, floors in [("astc", [158, 157], [45, 40, 35]), ("astc-6x6", [166, 165], [40, 34, 28])]:
            files = self.bake(MATERIAL, f"--compress {kind},height={kind}")
            self.assertEqual([Ktx2(files[name]).format for name in ["base", "normal"]], formats)
            for name, path in files.items():
                for level, found in enumerate(astc_levels(path)):
                    expected = with_four_channels(plain[name].texels(level))
                    self.assert_keeps_alpha(with_four_channels(found), expected, name)
                    # The smallest levels have a whole repeat in a block.
                    least = floors[level] if level < len(floors) else 15
                    self.assertGreater(psnr(with_four_channels(found), expected), least, f"{kind} {name} {level}")

    def test_astc_is_within_a_decibel_of_astcenc(self) -> None:
        for graph in ["library:brick", "library:rusted-steel"]:
            pictures = self.bake(graph, "--only base,normal,orm --no-dither --supersample 4", "256")
            for kind, side in [("astc", 4), ("astc-6x6", 6)]:
                files = self.bake(graph, f"--only base,normal,orm --compress {kind} --no-mips --supersample 4", "256")
                for name, path in files.items():
                    expected, [found] = picture(pictures[name])[..., :3], astc_levels(path)
                    theirs = psnr(through_astcenc(pictures[name], side, name == "base")[..., :3], expected)
                    self.assertGreater(psnr(found[..., :3], expected), theirs - 1, f"{graph} {kind} {name}")

    def test_basis_universal_transcodes_every_level_of_uastc(self) -> None:
        plain = self.reference(MATERIAL, "--depth 8 --no-dither")
        for name, path in self.bake(MATERIAL, "--compress uastc,height=uastc").items():
            for target, floors in [("rgba", [44, 39, 33]), ("bc7", [43, 38, 33]), ("etc2", [32, 27, 22])]:
                for level, found in enumerate(uastc_levels(path, target)):
                    expected = with_four_channels(plain[name].texels(level))
                    if target == "rgba":
                        self.assert_keeps_alpha(found, expected, name)
                    least = floors[level] if level < len(floors) else 12
                    self.assertGreater(psnr(found, expected), least, f"{target} {name} {level}")

    def test_uastc_keeps_hard_edges_and_flat_colours(self) -> None:
        """These take the modes of one colour, two subsets and grey, which smooth maps seldom do."""
        plain = self.reference(EDGES, "--depth 8 --no-dither", "96")
        for name, path in self.bake(EDGES, "--compress uastc", "96").items():
            expected = plain[name].texels(0)
            for target, least in [("rgba", 38), ("astc", 38), ("bc7", 36), ("bc3", 28), ("etc2", 20)]:
                self.assertGreater(psnr(uastc_levels(path, target)[0], expected), least, f"{target} {name}")

    def test_tga_and_webp_hold_the_texels(self) -> None:
        for graph, size in [(MATERIAL, SIZE), (MATERIAL, "5x9"), (EDGES, SIZE), (MOLEN, "64")]:
            expected = self.reference(graph, "--depth 8", size)
            for options in ["--format tga", *(f"--format webp --effort {effort}" for effort in ["fast", "best"])]:
                for name, path in self.bake(graph, f"{options} --depth 8", size).items():
                    self.assertEqual(path.suffix, "." + options.split()[1])
                    self.assert_same(with_four_channels(picture(path)), with_four_channels(expected[name].texels(0)))

    def test_jpeg_holds_nearly_the_texels(self) -> None:
        expected = self.reference(MATERIAL, "--depth 8 --no-dither")
        options = "--only normal,orm,height,emissive --format jpeg,normal=jpeg,orm=jpeg,height=jpeg"
        for name, path in self.bake(MATERIAL, options).items():
            self.assertEqual(path.suffix, ".jpg")
            self.assertGreater(psnr(picture(path), expected[name].texels(0)[..., :3]), 42, name)

    def test_khronos_accepts_each_kind_of_image_in_gltf_and_glb(self) -> None:
        kinds = [
            ("", None),
            ("--format jpeg", None),
            ("--format webp", ["EXT_texture_webp"]),
            ("--compress uastc", ["KHR_texture_basisu"]),
        ]
        for options, required in kinds:
            loose = self.bake(MATERIAL, f"--preset gltf {options}", "64")
            [binary] = self.bake(MATERIAL, f"--preset gltf --format glb {options}", "64").values()
            for file in [loose["material"], binary]:
                issues = json.loads(self.call("node", "-e", VALIDATE_GLTF, file))
                # The validator knows neither KTX2 nor its extension.
                unknown = KTX2_IS_UNKNOWN if "uastc" in options else set()
                self.assertEqual([issue for issue in issues["messages"] if issue["code"] not in unknown], [], options)
            scene, images = glb(binary)
            self.assertEqual(scene.get("extensionsRequired"), required)
            self.assertEqual(images, [loose[name].read_bytes() for name in ["orm", "base", "normal", "emissive"]])

    def test_khronos_accepts_the_gltf_files(self) -> None:
        for graph, options in self.awkward_graphs():
            file = self.bake(graph, f"--preset gltf {options}", "64")["material"]
            issues = json.loads(self.call("node", "-e", VALIDATE_GLTF, file))
            self.assertEqual((issues["numErrors"], issues["numWarnings"]), (0, 0), issues)

    def assert_is_materialx(self, file: Path, maps: set[str]) -> None:
        """It is valid, and names just these files."""
        document = mx.createDocument()
        mx.readFromXmlFile(document, str(file))
        document.setDataLibrary(materialx_library())
        is_valid, message = document.validate()
        self.assertTrue(is_valid, f"{file}: {message}")
        # Validation passes unknown nodes, unknown inputs and missing images.
        graphs = [document, *(graph for graph in document.getNodeGraphs() if graph.getName() == "NG_baked")]
        nodes = [node for graph in graphs for node in graph.getNodes()]
        self.assertEqual([node.getName() for node in nodes if not node.getNodeDef()], [], file)
        for node in nodes:
            for port in node.getInputs():
                self.assertEqual(node.getNodeDef().getActiveInput(port.getName()).getType(), port.getType())
        names = [node.getInput("file").getValueString() for node in nodes if node.getCategory() == "image"]
        udimset = document.getGeomPropValue("udimset")
        tiles = udimset.getData() if udimset else [""]
        self.assertEqual({name.replace("<UDIM>", tile) for name in names for tile in tiles}, maps)

    def test_materialx_accepts_its_files(self) -> None:
        for graph, options in self.awkward_graphs():
            files = self.bake(graph, f"--preset materialx {options}", "64")
            self.assert_is_materialx(files.pop("material"), {path.name for path in files.values()})

    def test_materialx_accepts_baked_documents(self) -> None:
        named = Path(shutil.copy(TILES, self.folder / "mur d'été & #1 50%.mtlx"))
        cases = [[str(named)], *([str(WIDE), *options] for options in [[], ["--format=exr"], ["--average"]])]
        if examples := os.environ.get("MATBAKE_MTLX_EXAMPLES"):
            entries = json.loads(Path(examples, "index.json").read_text())["documents"]
            # The others have nodes that are refused.
            whole = [entry["document"] for entry in entries if not entry["no_reference"]]
            cases += [[f"{examples}/{document}", "--library", examples] for document in whole]
        else:
            self.assertNotIn("CI", os.environ, "CI needs MATBAKE_MTLX_EXAMPLES")
        for case in cases:
            command = [os.environ["MATBAKE"], "bake", *case, "--preset=materialx", "--size=16", "--json"]
            for bake in json.loads(self.call(*command, "-o", tempfile.mkdtemp(dir=self.folder)))["bakes"]:
                *maps, document = (Path(file["path"]) for file in bake["files"])
                self.assert_is_materialx(document, {path.name for path in maps})

    def test_openusd_accepts_its_files(self) -> None:
        validators = UsdValidation.ValidationContext(UsdValidation.ValidationRegistry().GetOrLoadAllValidators())
        names = ["a@b", "@@@@@", "1 [x] `${y}`", "日本語\uffff"]
        named = [(Path(shutil.copy(MATERIAL, self.folder / f"{name}.ron")), "") for name in names]
        for graph, options in [*self.awkward_graphs(), *named, (MATERIAL, "--format exr"), (MATERIAL, "--format jpeg")]:
            files = self.bake(graph, f"--preset usd {options}", "64")
            layer = files["material"]
            stage = Usd.Stage.Open(str(layer))
            self.assertEqual([error.GetErrorAsString() for error in validators.Validate(stage)], [])
            self.assertEqual(stage.GetDefaultPrim().GetDisplayName(), layer.stem)
            _, assets, unresolved = UsdUtils.ComputeAllDependencies(Sdf.AssetPath(str(layer)))
            unread = {"material", "sheen", "anisotropy", "transmission"}
            self.assertEqual((set(assets), unresolved), ({str(files[name]) for name in files.keys() - unread}, []))
        # The validators do find a fault.
        stage.GetAttributeAtPath(f"{stage.GetDefaultPrim().GetPath()}/Material/normal.inputs:bias").Clear()
        self.assertNotEqual(list(validators.Validate(stage)), [])

    def test_openusd_finds_each_map_from_the_square(self) -> None:
        for graph, expected in [
            (MATERIAL, {"diffuseColor": "base.rgb", "opacity": "base.a", "emissiveColor": "emissive.rgb"}),
            (MATERIAL, {"occlusion": "orm.r", "roughness": "orm.g", "metallic": "orm.b"}),
            (MATERIAL, {"normal": "normal.rgb", "displacement": "height.r"}),
            (LAYERS, {"clearcoat": "clearcoat.r", "clearcoatRoughness": "clearcoat.g"}),
        ]:
            files = self.bake(graph, "--preset usd", "64")
            stage = Usd.Stage.Open(str(files["material"]))
            [square] = [prim for prim in stage.Traverse() if prim.IsA(UsdGeom.Mesh)]
            material, _ = UsdShade.MaterialBindingAPI(square).ComputeBoundMaterial()
            surface, _, _ = material.ComputeSurfaceSource()
            for name, source in expected.items():
                [output], (map_name, lanes) = surface.GetInput(name).GetValueProducingAttributes(), source.split(".")
                texture = UsdShade.Shader(output.GetPrim())
                self.assertEqual(output.GetBaseName(), lanes)
                self.assertEqual(texture.GetInput("file").Get().resolvedPath, str(files[map_name]))
                space = "sRGB" if map_name in ["base", "emissive"] else "raw"
                self.assertEqual(texture.GetInput("sourceColorSpace").Get(), space)
