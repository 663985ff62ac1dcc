"""`veduta render`"""

import sys
from pathlib import Path
from typing import Any

import click

import veduta as vd
from veduta.cli import options
from veduta.cli.terminal import show
from veduta.cli.viewpoint import Viewpoint
from veduta.cli.watching import Watch
from veduta.errors import collect_warnings

_INTERRUPTED = 130  # the status that shells give Ctrl+C


@click.command(no_args_is_help=True)
@options.model_argument
@click.option("-o", "--out", required=True, type=click.Path(path_type=Path, readable=False), metavar="FILE",
              help="A .png, .jpg, .webp, .tiff, .exr, .npy or .npz; .gif or .mp4 for video; - for stdout.")  # fmt: skip
@click.option("--format", metavar="NAME", help="The picture's format.  [default: FILE's suffix, or png for -]")
@click.option("--model-format", metavar="NAME", help="Such as stl.  [default: from the suffix, or else the content]")
@click.option("--size", type=options.size, metavar="WxH", help="Width and height in pixels.  [default: 800x600]")
@click.option("--engine", default="raster", show_default=True, metavar="NAME", help="raster, ray or path.")
@click.option("--samples", type=int, help="Samples per pixel: 1, 4 or 16; any for path.  [default: 4, or 64]")
@click.option("--shadows/--no-shadows", default=None, help="Cast shadows.  [default: with --engine ray or --ground]")
@click.option("--ground", type=click.Choice(["shadow"]), help="Stand the model on a floor that shows only its shadow.")
@click.option("--ambient-occlusion", is_flag=True, help="Darken creases and corners.")
@click.option("--bounces", type=int, help="How many times rays bounce.  [default: 6, or 12 for path]")
@click.option("--seconds", type=float, help="For path: take samples for this long.")
@click.option("--denoise", is_flag=True, help="For path: remove the grain.")
@click.option("--aperture", type=float, default=0.0, metavar="RADIUS", help="For path: blur what is out of focus.")
@click.option("--focus", type=float, metavar="DEPTH", help="What is sharp.  [default: what is in the middle]")
@click.option("--seed", type=int, default=0, show_default=True, help="Changes the grain.")
@click.option("--outputs", default="color", metavar="NAMES", help="What to render, such as color,depth,normal.")
@click.option("--background", metavar="COLOR", help="A CSS name or hex colour.  [default: transparent]")
@options.ambient_option
@options.environment_options
@click.option("--exposure", type=float, default=1.0, show_default=True, help="A factor on the light.")
@click.option("--tone-map", type=click.Choice(["auto", "neutral", "aces", "none"]), default="auto", show_default=True,
              help="How bright light is brought into range.")  # fmt: skip
@click.option("--azimuth", type=float, metavar="DEGREES", help="How far round the model to stand.")
@click.option("--elevation", type=float, metavar="DEGREES", help="How far above the model to stand.")
@click.option("--fov", type=float, metavar="DEGREES", help="The vertical field of view.")
@click.option("--eye", type=options.point, metavar="X,Y,Z", help="Stand here, instead of framing the model.")
@click.option("--target", type=options.point, metavar="X,Y,Z", help="Look here from --eye.  [default: the centre]")
@click.option("--camera", type=click.IntRange(min=0), metavar="N", help="Use the file's own camera N, from 0.")
@click.option("--up", type=click.Choice(["+x", "-x", "+y", "-y", "+z", "-z"]), metavar="AXIS",
              help="The model's up axis, such as +z.  [default: the format's]")  # fmt: skip
@click.option("--time", type=float, metavar="SECONDS", help="Pose the model at this moment.  [default: at rest]")
@click.option("--animation", metavar="NAME", help="The animation to play.  [default: the first]")
@click.option("--fps", type=float, help="Frames a second, in a video.  [default: 25]")
@click.option("--variant", metavar="NAME", help="Use one of the model's other sets of materials.")
@click.option("--joints", type=options.joints, metavar="NAME=DEGREES,...", help="Pose a URDF robot.")
@click.option("--depth-scale", type=float, help="Write depth as 16-bit PNG: stored value x scale = depth.")
@click.option("--quality", type=int, help="From 1 to 100, for JPEG, MP4 and WebP.  [default: 90, 80, lossless]")
@click.option("--preview", is_flag=True, help="Write each output as a picture to look at, not as values.")
@options.root_option
@click.option("--threads", type=click.IntRange(min=1), metavar="N", help="Threads to use.  [default: every core]")
def render(
    model: Path,
    out: Path,
    format: str | None,
    model_format: str | None,
    outputs: str,
    background: str | None,
    ambient: float | None,
    environment: "vd.Environment | None",
    up: str | None,
    time: float | None,
    animation: str | None,
    fps: float | None,
    variant: str | None,
    joints: dict[str, float] | list[float] | None,
    depth_scale: float | None,
    quality: int | None,
    preview: bool,
    root: Path | None,
    **settings: Any,
) -> None:
    """Render a model to a picture.

    It reads glTF, OBJ, STL, PLY, OFF, XYZ, 3MF, DAE, STEP and URDF.

    With - for MODEL, it is read from standard input.

    With several --outputs, colour goes to FILE and the others beside it: out.png, out_normal.png, out_depth.npy.
    An output that FILE's format cannot hold is written as .npy; a .npz holds them all.
    """
    from veduta.cli.destinations import STREAM, plan_files, protect_textures, write_files
    from veduta.cli.filming import film, wants_video
    from veduta.color import as_color

    # Everything that can be refused is checked before the model is read.
    names = tuple(name.strip() for name in outputs.split(","))
    encoding: dict[str, Any] = {"format": format, "depth_scale": depth_scale, "preview": preview}
    for_a_picture = {"outputs": names != ("color",), "time": time, **encoding}
    is_video = wants_video(out, animation if time is None else None, fps, **for_a_picture)
    files = {} if is_video else plan_files(model, out, names, quality=quality, **encoding)
    viewpoint = Viewpoint(**{name: settings.pop(name) for name in Viewpoint._fields})
    viewpoint.check()
    backdrop = None if background is None else as_color(background, "--background")
    if model == STREAM and sys.stdin.isatty():
        raise click.UsageError("standard input is a terminal; pipe a model in, or name its file")
    if model == STREAM or model.exists():  # a missing model is refused sooner still, by `load`
        _rehearse(**settings)

    scene = vd.load(sys.stdin.buffer if model == STREAM else model, format=model_format, root=root)
    scene.variant, scene.ambient, scene.environment = variant, ambient, environment
    if joints:
        scene.set_joints(degrees=joints)
    if time is not None:
        if not scene.animations:
            raise vd.SceneError(f"{model} has no animation; leave out --time")
        scene.animate(time, animation)
    protect_textures(scene, [out] if is_video else files)
    scene.background = backdrop or scene.background
    scene.up = up or scene.up
    if is_video:
        film(scene, viewpoint, animation, fps, **settings).save(out, quality=quality)
        return
    camera = viewpoint.camera_for(scene)
    needs = [name for each in files.values() for name in each.needs]
    with Watch() as watch:
        frame = vd.render(scene, camera, outputs=(*names, *needs), on_progress=watch, **settings)
    write_files(frame, files)
    if len(files) > 1:
        for path in files:
            show(str(path))
    if watch.was_interrupted:
        show(f"Stopped at {watch.samples:,} samples a pixel; the picture so far is saved.", err=True)
        sys.exit(_INTERRUPTED)


def _rehearse(size: tuple[int, int] | None, **settings: Any) -> None:
    """Have `render` judge its options, on one pixel of an empty scene."""
    from veduta.arguments import as_size

    as_size(size or (1, 1))
    with collect_warnings():
        vd.render(vd.Scene(), size=(1, 1), outputs="object_id", **settings)
