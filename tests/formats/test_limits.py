"""Small files that ask for a great deal are refused, in a process that has little memory and time."""

import os
import subprocess
import sys

import pytest

import veduta as vd
from tests.formats.documents import DAE_INSTANCE, dae, joint, link, model_3mf, package, robot
from tests.formats.samples import PLY_VERTICES, binary_stl, geometries, ply, png, refusal

CAPPED = """
import resource, sys
import veduta as vd
resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
for path in sys.argv[1:]:
    try:
        print(vd.load(path))
    except vd.ModelError as error:
        print(error)
"""


def with_declared_size(archive, size):
    """Change what the directory says that the main model unpacks to."""
    start = archive.rindex(b"3D/main part.model") - 22
    return archive[:start] + size.to_bytes(4, "little") + archive[start + 4 :]


def greedy_files():
    """Each with the words that its error must have."""
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(12))
    laughs = f'<!DOCTYPE robot [<!ENTITY e0 "ha">{entities}]><robot name="&e12;"/>'
    doubling = "".join(f'<node id="n{n}">' + f'<instance_node url="#n{n + 1}"/>' * 2 + "</node>" for n in range(60))
    component = '<component objectid="{0}"/>' * 2
    objects = "".join(
        f'<object id="{n + 1}"><components>{component.format(n)}</components></object>' for n in range(1, 60)
    )
    return {
        "a.urdf": (laughs.encode(), "entities"),
        "b.urdf": (b'<!DOCTYPE robot [<!ENTITY e SYSTEM "a.urdf">]><robot>&e;</robot>', "entities"),
        "a.3mf": (package(laughs), "entities"),
        "b.3mf": (with_declared_size(package(model_3mf()), 3 * 10**9), "over 2 GB"),
        "c.3mf": (with_declared_size(package(model_3mf() + " " * 10**7), 2000), "cannot be unpacked"),
        "d.3mf": (package(model_3mf(objects, build='<item objectid="60"/>')), "10,000,000 nodes"),
        "a.dae": (dae(nodes=f'{doubling}<node id="n60">{DAE_INSTANCE}</node>'), "10,000,000 nodes"),
        "a.stl": (binary_stl()[:80] + b"\xff" * 4 + binary_stl()[84:], "declared"),
        "a.ply": (ply("binary_big_endian", PLY_VERTICES).replace(b"vertex 4", b"vertex 4000000000"), "declared"),
        "b.ply": (ply("ascii", PLY_VERTICES).replace(b"vertex 4", b"vertex 4000000000"), "declared"),
        "a.off": (b"OFF\n4000000000 1 0\n0 0 0\n", "declared"),
        "a.obj": (b"v 0 0 0\nf 1 1 4000000000\n", "the file has 1"),
    }


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")
def test_greedy_files_are_refused(tmp_path):
    files = greedy_files()
    for name, (content, _) in files.items():
        (tmp_path / name).write_bytes(content)
    command = [sys.executable, "-c", CAPPED, *(tmp_path / name for name in files)]
    lines = subprocess.check_output(command, text=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}).splitlines()
    for line, (_, cause) in zip(lines, files.values(), strict=True):
        assert cause in line


def test_the_limit_on_expansion_can_be_changed(monkeypatch):
    archive = package(model_3mf() + " " * 10**6)
    monkeypatch.setenv("VEDUTA_MAX_EXPANDED_GB", "0.001")
    assert "VEDUTA_MAX_EXPANDED_GB" in refusal(archive)
    monkeypatch.setenv("VEDUTA_MAX_EXPANDED_GB", "0.002")
    assert len(geometries(vd.load(archive))) == 1


def test_a_texture_that_many_groups_share_counts_once(monkeypatch):
    group = '<m:texture2dgroup id="{}" texid="2"><m:tex2coord u="0" v="0"/></m:texture2dgroup>'
    resources = '<m:texture2d id="2" path="/3D/a.png"/>' + "".join(map(group.format, range(3, 23)))
    archive = package(model_3mf(resources, attributes='pid="22"'), {"3D/a.png": png() + bytes(10**5)})
    monkeypatch.setenv("VEDUTA_MAX_EXPANDED_GB", "0.001")
    assert geometries(vd.load(archive))[0].material.texture.size == (2, 2)


def test_deep_hierarchies():
    depth = 3000
    nested = dae(nodes="<node><translate>1 0 0</translate>" * depth + DAE_INSTANCE + "</node>" * depth)
    assert vd.load(nested).bounds[0, 0] == depth
    links = (f'<link name="{n}"/>' + joint(n, "fixed", n, n + 1, '<origin xyz="1 0 0"/>') for n in range(depth))
    assert vd.load(robot(*links, link(depth))).bounds[0, 0] == depth - 0.5
