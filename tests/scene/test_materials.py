import pickle

import numpy as np
import pytest

import veduta as vd


def test_fields_are_converted():
    material = vd.Phong("red", wireframe="blue", mirror="surface", texture=np.zeros((2, 3)))
    assert (material.color, material.wireframe, material.mirror) == ((1, 0, 0, 1), (0, 0, 1, 1), "surface")
    assert material.texture.size == (3, 2)
    assert vd.Unlit(wireframe=True).wireframe is True


def test_an_emissive_texture_glows_by_itself():
    assert vd.PBR().emissive == (0, 0, 0, 1)
    assert vd.PBR(emissive_texture=np.ones((1, 1))).emissive == (1, 1, 1, 1)


def test_assignment_bumps_the_revision():
    material = pickle.loads(pickle.dumps(vd.PBR("red", metallic=1)))
    revision = material.revision
    material.roughness = 0.1
    assert (material.revision, material.metallic, material.roughness) == (revision + 1, 1, 0.1)


def test_a_misspelt_field_is_refused():
    with pytest.raises(AttributeError, match="did you mean 'color'"):
        vd.Lambert().colour = "red"


@pytest.mark.parametrize(
    ("name", "value"),
    [("opacity", 2), ("cull", "rear"), ("cull", True), ("shininess", -1), ("mirror", "self"), ("texture", 3)],
)
def test_errors_name_the_argument(name, value):
    with pytest.raises(vd.SceneError, match=f"^{name}"):
        vd.Phong(**{name: value})
