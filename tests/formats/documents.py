"""Small files in the formats that are XML, and in STEP."""

import io
import zipfile
from pathlib import Path

from tests.formats.samples import png

# Two orange pins, 8 mm across and an inch long, that stand at (10, 20, 6) and (70, 20, 6).
STEP = Path(__file__).with_name("pins.step").read_bytes()


def model_3mf(resources="", triangles=("", ""), attributes="", build='<item objectid="1"/>'):
    """Object 1 is a square, and `triangles` are further attributes for its two halves."""
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<model xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02" xmlns:m="m" xmlns:p="p"><resources>
{resources}
<object id="1" name="square" {attributes}><mesh>
<vertices><vertex x="0" y="0" z="0"/><vertex y="0" x="1" z="0"/><vertex x="1" y="1" z="0"/><vertex x="0" y="1" z="0"/>
</vertices><triangles>
<triangle v1="0" v2="1" v3="2" {triangles[0]}/>
<triangle v1="0" v2="2" v3="3" {triangles[1]}/>
</triangles></mesh></object></resources><build>{build}</build></model>"""


def package(model, parts=None):
    link = '<Relationship Target="/3D/Main%20part.model" Type="http://schemas.microsoft.com/x/3dmodel"/>'
    parts = {"3D/main part.model": model, "_rels/.rels": f"<Relationships>{link}</Relationships>", **(parts or {})}
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in {"3D/a.png": png(), **parts}.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


GROUPS_3MF = """<basematerials id="2"><base displaycolor="#FF0000"/><base displaycolor="#0000FF80"/></basematerials>
<m:colorgroup id="3"><m:color color="#00FF00"/><m:color color="#00000000"/></m:colorgroup>
<m:texture2d id="4" path="/3D/a.png" tilestyleu="mirror" tilestylev="clamp"/>
<m:texture2dgroup id="5" texid="4"><m:tex2coord u="0" v="0"/><m:tex2coord u="1" v="0.25"/></m:texture2dgroup>
<m:compositematerials id="6" matid="2" matindices="0 1"><m:composite values="0.5 0.5"/></m:compositematerials>
<m:multiproperties id="7" pids="2 3"><m:multi pindices="0 1"/><m:multi pindices="0"/></m:multiproperties>
<m:multiproperties id="8" pids="2 5" blendmethods="multiply"><m:multi pindices="0 1"/></m:multiproperties>"""

DAE_INPUTS = '<input semantic="VERTEX" source="#v" offset="0"/>'
DAE_SQUARE = f"""<polylist count="1" material="m">{DAE_INPUTS}<input semantic="TEXCOORD" source="#t" offset="1"/>
<vcount>4</vcount><p>0 0 1 1 2 1 3 0</p></polylist>"""
DAE_INSTANCE = """<instance_geometry url="#g"><bind_material><technique_common>
<instance_material symbol="m" target="#paint"/></technique_common></bind_material></instance_geometry>"""


def dae(primitives=DAE_SQUARE, nodes=f'<node name="square">{DAE_INSTANCE}</node>', shading="<lambert/>", more=""):
    """The first four positions are a square, and the others a hole in it. Each is followed by a number to skip."""
    return f"""<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.01"/><up_axis>Z_UP</up_axis></asset>
<library_images><image id="image"><init_from>file:///C:/My%20maps/a%20b.png</init_from></image></library_images>
<library_effects><effect id="e"><profile_COMMON>
<newparam sid="surface"><surface type="2D"><init_from>image</init_from></surface></newparam>
<newparam sid="sampler"><sampler2D><source>surface</source><wrap_s>CLAMP</wrap_s></sampler2D></newparam>
<technique sid="common">{shading}</technique></profile_COMMON></effect></library_effects>
<library_materials><material id="paint"><instance_effect url="#e"/></material></library_materials>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="pa" count="32">0 0 0 9 1 0 0 9 1 1 0 9 0 1 0 9
.25 .25 0 9 .25 .75 0 9 .75 .75 0 9 .75 .25 0 9</float_array><technique_common>
<accessor source="#pa" count="8" stride="4"><param name="X"/><param name="Y"/><param name="Z"/></accessor>
</technique_common></source>
<source id="t"><float_array id="ta" count="4">0 0 1 0.25</float_array>
<technique_common><accessor source="#ta" count="2" stride="2"/></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
{primitives}
</mesh></geometry></library_geometries>{more}
<library_visual_scenes><visual_scene id="s">{nodes}</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>""".encode()


def link(name, shape='<box size="1 1 1"/>', more=""):
    return f'<link name="{name}"><visual><geometry>{shape}</geometry>{more}</visual></link>\n'


def joint(name, kind, parent, child, more=""):
    return f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>{more}</joint>\n'


def robot(*parts):
    return f'<?xml version="1.0"?>\n<robot name="r">\n{"".join(parts)}</robot>'.encode()


# An arm turns about Z, and carries two fingers that slide apart along its Y.
ARM = robot(
    '<material name="red"><color rgba="1 0 0 0.5"/></material>',
    link("base", '<cylinder radius="0.5" length="4"/>', '<material name="red"/>'),
    link("arm", '<sphere radius="0.5"/>', '<origin xyz="1 0 0" rpy="0 0 1"/>'),
    link("left"),
    link("right"),
    joint(
        "turn", "revolute", "base", "arm", '<origin xyz="0 0 2"/><axis xyz="0 0 5"/><limit lower="-2" upper="3.14"/>'
    ),
    joint("grip", "prismatic", "arm", "left", '<origin xyz="2 0 0"/><axis xyz="0 1 0"/><limit lower="0.5" upper="4"/>'),
    joint(
        "twin", "prismatic", "arm", "right", '<axis xyz="0 1 0"/><mimic joint="grip" multiplier="-1" offset="0.25"/>'
    ),
)
