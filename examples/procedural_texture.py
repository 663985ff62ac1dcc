"""Marble without an image: stripes through space, bent by several octaves of noise."""

import veduta as vd
from veduta.shaders import dot, maximum, mix, noise, sin


def turbulence(point):
    total, size = 0.0, 1.0
    for _ in range(5):
        total += noise(point / size) * size
        size *= 0.5
    return total


def marble(f, uniforms):
    stripes = abs(sin(4 * f.position.x + 7 * turbulence(2 * f.position))) ** 0.4
    light = f.ambient
    for lamp in f.lights:
        light += lamp.color * maximum(dot(f.normal, lamp.direction), 0.0)
    return mix(uniforms.vein, uniforms.stone, stripes) * light


scene = vd.Scene()
scene.add(vd.sphere(), material=vd.Shader(marble, uniforms={"vein": "darkslategray", "stone": "ivory"}))
vd.render(scene, engine="ray", ground="shadow").save("marble.png")
