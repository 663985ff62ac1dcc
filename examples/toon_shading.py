"""Toon shading: light comes in three flat steps, with a dark rim where the surface turns away."""

import veduta as vd
from veduta.shaders import dot, floor, maximum, where


def toon(f, uniforms):
    light = f.ambient
    for lamp in f.lights:
        cosine = maximum(dot(f.normal, lamp.direction), 0.0)
        light += lamp.color * floor(cosine * uniforms.steps + 0.5) / uniforms.steps
    return where(dot(f.normal, f.to_eye) < uniforms.rim, 0.0, f.color * light)


scene = vd.Scene(background="white", ambient=0.25)
scene.add(vd.DirectionalLight((-1, -1, -0.6), intensity=0.8))
scene.add(vd.torus(), material=vd.Shader(toon, uniforms={"steps": 3, "rim": 0.25}, color="orange"))
vd.render(scene).save("toon.png")
