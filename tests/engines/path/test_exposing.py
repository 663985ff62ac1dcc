"""The path engine's options, and the pictures that it makes of its sums."""

import io

import numpy as np
import pytest

import veduta as vd
from tests.rigs import ALL_OUTPUTS, FRONT, busy_scene, card, output, scene_of
from veduta.errors import collect_warnings


def path(scene, camera=None, **options):
    return vd.render(scene, camera, **{"engine": "path", "size": (70, 45), "samples": 4, **options})


def test_a_seed_gives_the_same_bytes_on_any_thread_count():
    options = {"outputs": ("color", "radiance"), "samples": 9, "ground": "shadow"}
    first = path(busy_scene(), threads=1, **options)
    for more in ({"threads": 2}, {"threads": 5}, {"on_progress": lambda progress: progress.frame() and False}):
        assert path(busy_scene(), **options, **more).radiance.tobytes() == first.radiance.tobytes()
    assert (path(busy_scene(), seed=1, **options).color != first.color).any()


def test_data_outputs_are_the_ray_engines():
    found, expected = (path(busy_scene(), engine=engine, outputs=ALL_OUTPUTS) for engine in ("path", "ray"))
    for name in ALL_OUTPUTS[2:]:
        assert np.array_equal(getattr(found, name), getattr(expected, name)), name


def test_the_background_and_unlit_surfaces_come_out_byte_for_byte():
    scene = vd.Scene(background=(10, 120, 250))
    scene.add(card(vd.Unlit((200, 30, 77))), position=(1, 0, 0))
    color = path(scene, FRONT, size=(4, 4), exposure=3, tone_map="aces").color
    assert (color[:, :2] == (10, 120, 250, 255)).all() and (color[:, 2:] == (200, 30, 77, 255)).all()


def test_edges_and_veils_give_alpha_with_no_dark_fringe():
    scene = vd.Scene(ambient=1)
    scene.add(card(vd.Lambert(opacity=0.5)), position=(1.25, 0, 0))
    color = path(scene, FRONT, size=(4, 4), samples=1024).color.astype(float)
    assert color[..., 3].mean(axis=0) == pytest.approx([0, 0, 64, 128], abs=4) and (color[:, 2:, :3] == 255).all()


def test_clear_glass_is_transparent_on_a_transparent_background():
    scene = scene_of(card(vd.PBR(roughness=0, transmission=1)), ambient=0.5)
    assert path(scene, FRONT, size=(4, 4), samples=256).color[..., 3].mean() == pytest.approx(0.04 * 255, abs=1.5)


def test_lines_are_drawn_where_no_surface_hides_them():
    scene = scene_of(vd.Lines([(-1, 0, -1), (1, 0, 1)], width=4, colors="red"), card(vd.Unlit("lime")))
    row = path(scene, FRONT, size=(64, 64)).color[32]
    assert (row[:20] == (0, 255, 0, 255)).all() and (row[40:] == (255, 0, 0, 255)).all()


def test_a_wireframe_and_a_shader_look_as_in_the_other_engines():
    def stripes(fragment, uniforms):
        return fragment.color * fragment.u * fragment.lights[0].color

    for material in (vd.Shader(stripes), vd.Lambert("grey", wireframe="red", wireframe_width=3)):
        scene = scene_of(card(material), vd.DirectionalLight())
        found = path(scene, FRONT, size=(32, 32), samples=64, outputs="radiance").radiance
        assert abs(found - output("radiance", scene, size=(32, 32), samples=16)).mean() < 0.03


@pytest.mark.parametrize("light", [{"ambient": 1}, {"environment": np.ones((4, 8, 3))}])
def test_the_ground_is_as_dark_as_a_ball_hides_its_sky(light):
    scene = vd.Scene(background="white", up="+z", **light)
    scene.add(vd.sphere(1), position=(1.5, 0, 1))
    camera = vd.Camera.orthographic((0, 0, 5), (0, 0, 0), (0, 1, 0), height=0.01)
    found = path(scene, camera, size=(8, 8), samples=256, ground="shadow", outputs="radiance").radiance
    assert 1 - found.mean() == pytest.approx(1 / (1 + 1.5**2) ** 1.5, rel=0.02)


def test_a_glowing_ball_casts_no_shadow_of_its_own():
    scene = vd.Scene(background="white", up="+z")
    scene.add(vd.sphere(1), material=vd.Lambert(emissive="white"), position=(1.5, 0, 1))
    camera = vd.Camera.orthographic((0, 0, 5), (0, 0, 0), (0, 1, 0), height=0.01)
    with collect_warnings():
        assert (path(scene, camera, size=(8, 8), samples=16, ground="shadow").color == 255).all()


def test_a_lens_blurs_by_its_circle_of_confusion():
    scene, camera = vd.Scene(background="black"), vd.Camera.look_at((0, 0, 4), (0, 0, 0), fov=90)
    scene.add(card(vd.Unlit()), position=(9, 0, 0), scale=9)

    def blur(**lens):
        row = path(scene, camera, size=(64, 64), samples=64, outputs="radiance", **lens).radiance.mean(axis=(0, 2))
        return ((row > 0.001) & (row < 0.999)).sum()

    assert blur(aperture=1, focus=4) == blur(aperture=1) == 0
    assert blur(aperture=1, focus=2) == 2 * 8  # a radius of 1 at that depth, where a unit is 8 pixels


def test_the_studio_lights_a_scene_unless_something_else_does():
    def brightness(material):
        scene = scene_of(card(vd.Lambert()))
        scene.add(card(material, z=-3))
        return path(scene, FRONT, outputs="radiance").radiance.mean()

    detail = np.pad(np.ones((16, 16)), 24)
    assert brightness(vd.Lambert()) > 0.4 and brightness(vd.Lambert(emissive_texture=detail)) > 0.4
    assert brightness(vd.Lambert(emissive="white")) == 0


def test_progress_can_be_watched_and_stopped():
    seen = []

    def watch(progress):
        seen.append((progress.samples, progress.fraction, progress.frame().color))
        return progress.samples >= 8

    frame = path(busy_scene(), samples=64, size=(20, 20), on_progress=watch)
    assert [each[:2] for each in seen] == [(1, 1 / 64), (2, 1 / 32), (4, 1 / 16), (8, 1 / 8)]
    assert (frame.color == seen[-1][2]).all() and (
        frame.color == path(busy_scene(), samples=8, size=(20, 20)).color
    ).all()


def test_however_short_the_time_every_pixel_gets_a_sample():
    scene = scene_of(card(vd.Lambert()), ambient=1)
    assert (path(scene, FRONT, size=(200, 200), samples=None, seconds=1e-9).color == 255).all()


def test_denoising_comes_closer_to_the_converged_picture():
    pytest.importorskip("mitsuba_oidn")
    scene = vd.Scene()
    scene.add(vd.torus(), material=vd.Lambert("tomato"))
    options = {"ground": "shadow", "size": (160, 120)}
    converged = path(scene, samples=128, **options).rgb().astype(float)
    noisy, clean = (path(scene, denoise=each, **options).rgb() - converged for each in (False, True))
    assert np.square(clean).mean() < 0.4 * np.square(noisy).mean()


@pytest.mark.parametrize(("name", "value"), [
    ("samples", 0), ("samples", 2.5), ("seconds", 0), ("bounces", -1), ("aperture", -1), ("focus", 0),
    ("denoise", "yes"), ("on_progress", 3),
])  # fmt: skip
def test_a_bad_option_is_named(name, value):
    with pytest.raises(vd.SceneError, match=name):
        path(busy_scene(), **{name: value})


@pytest.mark.parametrize("name", ["seconds", "aperture", "focus"])
def test_other_engines_refuse_its_options(name):
    with pytest.raises(vd.SceneError, match=f'{name} needs engine="path"'):
        vd.render(busy_scene(), **{name: 1})


def test_an_empty_scene_warns():
    with pytest.warns(vd.VedutaWarning, match="shows nothing"):
        assert not path(vd.Scene(), ground="shadow").color.any()


def test_no_model_gives_a_pixel_that_is_not_finite(assets):
    suffixes = {".gltf", ".glb", ".obj", ".stl", ".ply", ".off", ".3mf", ".dae", ".urdf", ".xyz"}
    models = sorted(each for each in assets.rglob("*") if each.suffix.lower() in suffixes)
    assert len(models) > 100
    for model in models:
        with collect_warnings():
            radiance = path(vd.load(model), size=(48, 36), outputs="radiance").radiance
        assert np.isfinite(radiance).all() and 0 <= radiance.min() <= radiance.max() < 1e6, model


def test_an_exr_holds_light_and_alpha():
    exr = pytest.importorskip("OpenEXR")
    frame = path(busy_scene(), outputs=("color", "radiance", "depth"))
    assert (exr.File(io.BytesIO(frame.encode("exr", "depth"))).channels()["Y"].pixels == frame.depth).all()
    pixels = exr.File(io.BytesIO(frame.encode("exr"))).channels()["RGBA"].pixels
    assert (pixels[..., :3] == frame.radiance).all() and (pixels[..., 3] == 1).all()
    with pytest.raises(vd.SceneError, match="radiance was not rendered"):
        path(busy_scene()).encode("exr")


def lit_by_lamps(f, uniforms):
    return f.ambient + f.lights[0].color


@pytest.mark.parametrize("material", [vd.Lambert(wireframe=True, wireframe_width=3), lit_by_lamps])
def test_the_studio_lights_lines_and_shaders(material):
    scene = scene_of(card(vd.Shader(material) if callable(material) else material))
    found, expected = (output("radiance", scene, engine=engine, samples=4) for engine in ("path", "ray"))
    assert expected.max() > 0.3 and found == pytest.approx(expected, abs=0.01)


def test_a_shader_gives_only_the_light_that_it_returns():
    scene = scene_of(card(vd.Lambert()), ambient=0)
    scene.add(card(vd.Shader(lit_by_lamps, emissive="white"), z=1), position=(2.5, 0, 0))
    assert not output("radiance", scene, engine="path").any()


@pytest.mark.parametrize("aperture", [0, 0.1])
def test_a_fisheye_sees_no_sky_outside_its_circle(aperture):
    scene = scene_of(card(), environment=vd.Environment(np.ones((1, 2, 3)), background=True))
    camera = vd.Camera.from_opencv([[3, 0, 16], [0, 3, 16], [0, 0, 1]], size=(32, 32), fisheye=True)
    alpha = path(scene, camera, size=None, aperture=aperture, focus=1).color[..., 3]
    assert alpha[16, 16] == 255 and not alpha[:3].any()


def test_denoising_smooths_the_alpha_of_glass():
    pytest.importorskip("mitsuba_oidn")
    scene = scene_of(card(vd.PBR(transmission=1, roughness=0.5)), ambient=0)
    grainy, clean = (
        path(scene, FRONT, size=(32, 32), samples=16, denoise=each).color[..., 3] for each in (False, True)
    )
    assert clean.std() < grainy.std() / 2 and clean.mean() == pytest.approx(grainy.mean(), abs=4)
