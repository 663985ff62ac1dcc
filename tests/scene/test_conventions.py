"""The page of conventions says that it holds in every engine. `test_docs.py` runs it in the default one."""

from functools import partial

import numpy as np
import pytest
import trimesh

import veduta as vd
from tests.test_docs import DOCS, blocks
from veduta import pyrender


@pytest.mark.parametrize("engine", ["ray", "path"])
def test_the_conventions_hold_in_the_other_engines(engine, monkeypatch):
    monkeypatch.setattr(vd, "render", partial(vd.render, engine=engine))
    exec("".join(block[1] for block in blocks(DOCS / "conventions.md", "python")), {})


def test_a_light_of_intensity_pi_in_pyrender_returns_a_matte_colour():
    matte = pyrender.MetallicRoughnessMaterial(baseColorFactor=(0.5, 0.5, 0.5, 1), metallicFactor=0, roughnessFactor=1)
    scene = pyrender.Scene(ambient_light=(0, 0, 0))
    scene.add(pyrender.Mesh.from_trimesh(trimesh.creation.box(), matte, smooth=False))
    scene.add(pyrender.DirectionalLight(intensity=np.pi))
    scene.add(pyrender.OrthographicCamera(0.1, 0.1), pose=vd.transform.translate((0, 0, 5)))
    color, _ = pyrender.OffscreenRenderer(4, 4).render(scene)
    assert (color / 255) ** 2.2 == pytest.approx(0.5, abs=0.04)  # its gamma; 4% of the light goes to the highlight
