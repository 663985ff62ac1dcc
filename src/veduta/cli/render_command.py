"""`veduta render`"""

import sys
from pathlib import Path
from typing import Any

import click

import veduta as vd
from veduta.cli import options
from veduta.cli.staging import Staging, staging_options
from veduta.cli.terminal import INTERRUPTED, show
from veduta.cli.viewpoint import Viewpoint
from veduta.cli.watching import Watch


@click.command(no_args_is_help=True)
@options.model_argument
@click.option("-o", "--out", required=True, type=click.Path(path_type=Path, readable=False), metavar="FILE",
              help="A .png, .jpg, .webp, .tiff, .exr, .npy or .npz; .gif or .mp4 for video; - for stdout.")  # fmt: skip
@click.option("--format", metavar="NAME", help="The picture's format.  [default: FILE's suffix, or png for -]")
@click.option("--model-format", metavar="NAME", help="Such as stl.  [default: from the suffix, or else the content]")
@options.render_options
@staging_options
@options.framing_options
@options.elevation_option
@click.option("--eye", type=options.point, metavar="X,Y,Z", help="Stand here, instead of framing the model.")
@click.option("--target", type=options.point, metavar="X,Y,Z", help="Look here from --eye.  [default: the centre]")
@click.option("--camera", type=click.IntRange(min=0), metavar="N", help="Use the file's own camera N, from 0.")
@options.posing_options
@click.option("--fps", type=float, help="Frames a second, in a video.  [default: 25]")
@click.option("--joints", type=options.joints, metavar="NAME=DEGREES,...", help="Pose a URDF robot.")
@options.output_options
@click.option("--quality", type=int, help="From 1 to 100, for JPEG, MP4 and WebP.  [default: 90, 80, lossless]")
@click.option("--preview", is_flag=True, help="Write each output as a picture to look at, not as values.")
@options.threads_option
def render(
    model: Path,
    out: Path,
    model_format: str | None,
    staging: Staging,
    joints: dict[str, float] | list[float] | None,
    time: float | None,
    animation: str | None,
    fps: float | None,
    **settings: Any,
) -> None:
    """Render a model to a picture.

    It reads glTF, OBJ, STL, PLY, OFF, XYZ, 3MF, DAE, STEP and URDF.

    With - for MODEL, it is read from standard input.

    With several --outputs, colour goes to FILE and the others beside it: out.png, out_normal.png, out_depth.npy.
    An output that FILE's format cannot hold is written as .npy; a .npz holds them all.
    """
    from veduta.cli.destinations import STREAM, Storage, plan_files, protect_textures, write_files
    from veduta.cli.filming import check_video, film, wants_video

    # Refuse all that can be refused before the model is read.
    storage = Storage(**{name: settings.pop(name) for name in Storage._fields})
    viewpoint = Viewpoint(**{name: settings.pop(name) for name in Viewpoint._fields})
    if is_video := wants_video(out, time, animation, fps):
        check_video(out, storage, time, fps)
    files = {} if is_video else plan_files(model, out, storage)
    viewpoint.check()
    if model == STREAM and sys.stdin.isatty():
        raise click.UsageError("standard input is a terminal; pipe a model in, or name its file")
    if model == STREAM or model.exists():  # a missing model is refused sooner still, by `load`
        options.check_render_options(**settings)

    # Read and pose it.
    scene = staging.load(sys.stdin.buffer if model == STREAM else model, model_format)
    if joints:
        if not scene.joints:
            raise vd.SceneError(f"{model} has no joints; leave out --joints, which is for URDF robots")
        scene.set_joints(degrees=joints)
    if time is not None:
        if not scene.animations:
            raise vd.SceneError(f"{model} has no animation; leave out --time")
        scene.animate(time, animation)
    protect_textures(scene, [out] if is_video else files)

    # Draw and write.
    if is_video:
        film(scene, viewpoint, animation, fps, **settings).save(out, quality=storage.quality)
        return
    outputs = (*storage.outputs, *(name for encoding in files.values() for name in encoding.needs))
    with Watch() as watch:
        frame = vd.render(scene, viewpoint.camera_for(scene), outputs=outputs, on_progress=watch, **settings)
    write_files(frame, files)
    if len(files) > 1:
        for path in files:
            show(str(path))
    if watch.was_interrupted:
        show(f"Stopped at {watch.samples:,} samples a pixel; the picture so far is saved.", err=True)
        sys.exit(INTERRUPTED)
