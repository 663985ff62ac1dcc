"""Fifty models that both sides can read, and the views that both draw."""

from pathlib import Path

from benchmarks.settings import assets

VIEWS, SIDE = 12, 512
AZIMUTH, ELEVATION, RADIUS, FOV = 30, 20, 2, 45

_GLB = """
    AlphaBlendModeTest AnimatedMorphCube AttenuationTest BoxAnimated BoxTextured CesiumMan ClearCoatTest Duck
    EmissiveStrengthTest Fox InterpolationTest IridescenceSuzanne MetalRoughSpheresNoTextures MorphPrimitivesTest
    MultiUVTest NegativeScaleTest NormalTangentMirrorTest NormalTangentTest OrientationTest SpecularTest
    TextureCoordinateTest TextureSettingsTest TransmissionRoughnessTest UnlitTest VertexColorTest
"""
_OTHERS = """
    bench/DamagedHelmet.glb bench/igea.ply bench/stanford-bunny.obj bench/spot/spot_triangulated.obj
    gltf/LightsPunctualLamp/LightsPunctualLamp.gltf gltf/Flashbang-WebP/flashbang_grenade.optimized.glb
    gltf/TextureTransformTest/TextureTransformTest.gltf
    obj/cornell_box/CornellBox-Original.obj obj/fuze/fuze.obj obj/quadknot.obj obj/regr01/regr01.obj
    obj/spider/spider.obj obj/teapot.obj ply/suzanne.ply other/off/ballA.off
    stl/20mm-xyz-cube.stl stl/3DSMaxExport.STL stl/Spider_binary.stl stl/angle_block.STL stl/featuretype.STL
    stl/sphereWithHole.stl other/urdf/ur5/collision/base.stl other/urdf/ur5/collision/forearm.stl
    other/urdf/ur5/collision/upperarm.stl other/urdf/ur5/collision/wrist1.stl
"""


def models() -> list[Path]:
    return [assets() / file for file in [*(f"gltf/{name}/{name}.glb" for name in _GLB.split()), *_OTHERS.split()]]
