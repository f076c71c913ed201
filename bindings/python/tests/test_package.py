import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import cv2
import numpy as np
import pytest
from shapes import ball, write_obj

import scree3d
from scree3d import Camera, Model, Scene

SQUARE = [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], [[0, 1, 2], [0, 2, 3]]
FRONT = Camera.look_at([0, 0, 5], [0, 0, 0], (16, 16), ortho_height=2)
NOTHING = 0xFFFFFFFF


@pytest.fixture(scope="module")
def renderer():
    return scree3d.Renderer()


def moved(x, y, z, scale=1.0):
    return [[scale, 0, 0, x], [0, scale, 0, y], [0, 0, scale, z], [0, 0, 0, 1]]


def test_opencv_projects_each_pixels_surface_onto_that_pixel(renderer):
    intrinsics = np.array([[90, 0, 25.3], [0, 70, 30.8], [0, 0, 1]])
    turn, shift = np.array([0.3, -0.8, 0.5]), np.array([0.2, -0.1, 6.0])
    extrinsics = np.column_stack([cv2.Rodrigues(turn)[0], shift])
    camera = Camera.from_opencv(intrinsics, extrinsics, (72, 56))
    assert np.allclose(camera.K, intrinsics) and np.allclose(camera.camera_from_world[:3], extrinsics)

    # Small balls are where OpenCV says, to a small part of a pixel.
    scene, marker = Scene(), Model.from_arrays(*ball())
    places = np.array([[0.9, 0.2, 0.4], [-0.5, 0.9, -0.3], [0.1, -0.9, 0.2]])
    for number, place in enumerate(places):
        scene.add(marker, moved(*place, scale=0.3), name=f"ball {number}")
    picture = renderer.render(scene, camera)
    assert picture.names == {number: [f"ball {number}"] for number in range(3)}
    for number, expected in enumerate(cv2.projectPoints(places, turn, shift, intrinsics, None)[0][:, 0]):
        assert np.abs(np.argwhere(picture.ids == number).mean(axis=0)[::-1] - expected).max() < 0.25

    rows, columns = np.nonzero(np.isfinite(picture.depth))
    seen = np.stack([columns, rows, np.ones_like(rows)], axis=1) @ np.linalg.inv(intrinsics).T
    points = (seen * picture.depth[rows, columns, None] - shift) @ extrinsics[:, :3]
    outward = points - places[picture.ids[rows, columns]]
    pixel = 6 / 90
    assert len(points) > 100 and np.abs(np.linalg.norm(outward, axis=1) - 0.3).max() < pixel
    assert ((outward / 0.3 * picture.normals[rows, columns]).sum(axis=1) > 0.7).all()
    assert (picture.ids[0, 0], picture.rgba[0, 0, 3], picture.rgba.shape) == (NOTHING, 0, (56, 72, 4))
    assert ((picture.rgba[..., 3] > 0) & (picture.rgba[..., 3] < 255)).sum() > 20


def test_colours_and_textures_come_from_arrays(renderer, tmp_path):
    texture = np.zeros((64, 64, 3), np.uint8)
    texture[:32, :, 0] = 255
    texture[32:, :, 2] = 255
    textured = Model.from_arrays(*SQUARE, uvs=[[0, 1], [1, 1], [1, 0], [0, 0]], texture=texture)
    picture = renderer.render(textured, FRONT)
    assert np.allclose(picture.albedo[[4, 12], 8], [[1, 0, 0], [0, 0, 1]], atol=0.03)

    painted = renderer.render(Model.from_arrays(*SQUARE, colors=np.tile([0.5, 1.0, 0.0], (4, 1))), FRONT)
    assert np.allclose(painted.albedo[8, 8], [0.214, 1, 0], atol=0.01)
    painted.save(tmp_path / "a.png")
    assert (tmp_path / "a.png").read_bytes() == painted._repr_png_()
    assert (cv2.imread(str(tmp_path / "a.png"), cv2.IMREAD_UNCHANGED)[..., [2, 1, 0, 3]] == painted.rgba).all()


def test_instances_move_are_traced_and_outlast_a_save(renderer, tmp_path):
    far = np.array([5e6, 0, -4e6])
    model = Model.from_arrays(np.array(SQUARE[0]) * 0.125 + far, SQUARE[1])
    model.save(tmp_path / "a.scree")
    scene = Scene()
    first = scene.add(scree3d.load(tmp_path / "a.scree"), moved(*-far), name="first")
    second = scene.add(model, moved(*([0, 0, -2] - far)))
    assert model.triangles == 2 and np.allclose(scene.bounds, [[-0.125, -0.125, -2], [0.125, 0.125, 0]], atol=1e-4)
    assert renderer.render(scene, FRONT).depth[8, 8] == pytest.approx(5, abs=1e-3)
    first.transform = moved(*([0.5, 0, 1] - far))
    batch = renderer.render_batch(scene, [FRONT, Camera.look_at([0, 0, -5], [0, 0, 0], (16, 16), ortho_height=2)])
    assert np.allclose(batch.depth[:, 8, [4, 8, 12]], [[np.inf, 7, 4], [6, 3, np.inf]], atol=1e-3)

    hits = scene.trace([[0, 0, 5], [0.5, 0, 5], [2, 0, 5]], [0, 0, -3])
    assert np.allclose(hits.distances, [7, 4, np.inf]) and list(hits.instances) == [second.number, first.number, -1]
    assert np.allclose(hits.points[1], [0.5, 0, 1]) and np.allclose(hits.normals[1], [0, 0, 1])

    second.remove()
    scene.save(tmp_path / "scene.json")
    again = scree3d.load(tmp_path / "scene.json")
    assert np.array_equal(again.find("first").transform, first.transform)
    assert np.allclose(renderer.render(again, FRONT, ["depth"]).depth[8, [8, 12]], [np.inf, 4], atol=1e-3)


def test_a_data_set_has_the_pictures_of_its_cameras(renderer, tmp_path):
    source = write_obj(tmp_path / "ball.obj", *ball(bumps=0.3))
    flags = ["--views=2", "--size=40x30", "--no-shadows", "--no-ao"]
    subprocess.run([sys.executable, "-m", "scree3d", "dataset", source, "-o", tmp_path / "out", *flags], check=True)
    cameras = Camera.from_transforms(tmp_path / "out/ball.obj/transforms.json")
    written = np.stack([np.load(tmp_path / f"out/ball.obj/depth/000{number}.npy") for number in range(2)])
    drawn = renderer.render_batch(scree3d.load(source), cameras).depth
    assert np.isfinite(written).sum() > 300 and np.isclose(written, drawn, rtol=0.03).mean() > 0.98


def test_mistakes_raise_ordinary_exceptions(renderer, tmp_path):
    (tmp_path / "bad.ply").write_text("ply\nnonsense")
    model, scene = Model.from_arrays(*SQUARE), Scene()
    gone = scene.add(model)
    gone.remove()
    skewed = np.eye(4) + np.diag([1.0, 0, 0], 1)
    for kind, message, mistake in [
        (FileNotFoundError, "gone.glb", lambda: scree3d.load(tmp_path / "gone.glb")),
        (ValueError, "bad.ply", lambda: scree3d.load(tmp_path / "bad.ply")),
        (OSError, "a.scree", lambda: model.save(tmp_path / "bad.ply/a.scree")),
        (ValueError, "4 vertices", lambda: Model.from_arrays(SQUARE[0], [[0, 1, -1]])),
        (ValueError, "finite", lambda: Model.from_arrays(np.full((3, 3), np.nan), [[0, 1, 2]])),
        (ValueError, "shape", lambda: Model.from_arrays(np.zeros((3, 4)), SQUARE[1])),
        (ValueError, "0 to 1", lambda: Model.from_arrays(*SQUARE, colors=np.full((4, 3), 255.0))),
        (ValueError, "no triangles", lambda: Model.from_arrays(SQUARE[0], np.zeros((0, 3), int))),
        (ValueError, "skews", lambda: scene.add(model, skewed)),
        (ValueError, "transposed", lambda: scene.add(model, np.transpose(moved(1, 2, 3)))),
        (ValueError, "removed", lambda: gone.transform),
        (ValueError, "mirrors", lambda: renderer.render(model, Camera.from_opencv(FRONT.K, moved(0, 0, 5, -1), (4, 4)))),
        (ValueError, "among the outputs", lambda: renderer.render(model, FRONT, ["rgba"]).depth),
        (ValueError, "pink", lambda: scree3d.Renderer(background="pink")),
        (RuntimeError, "no adapter #99", lambda: scree3d.Renderer(adapter="#99")),
    ]:
        with pytest.raises(kind, match=message):
            mistake()
    assert not renderer.render(scene, FRONT).rgba[..., 3].any()
    (tmp_path / "a.obj").write_text("mtllib gone.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    with pytest.warns(UserWarning, match="gone.mtl"):
        scree3d.load(tmp_path / "a.obj")


def test_a_long_call_lets_other_threads_run_and_answers_ctrl_c():
    model = Model.from_arrays(*ball(bumps=0.3))
    entered, outcome = threading.Event(), []
    # It can only get to run while the call has let go of the interpreter.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    presser = threading.Thread(target=lambda: entered.wait() and os.kill(os.getpid(), signal.SIGINT))
    rays = np.tile([0.0, 0, 5, 0, 0, -1], (4_000_000, 1)).tobytes()
    # A process that was started in the background ignores the signal.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    presser.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            entered.set()
            # The builtin keeps the result, if there is one, before Python itself could see the signal.
            outcome.extend(map(model._scene.trace, [rays]))
    finally:
        sys.setswitchinterval(interval)
        presser.join()
        signal.signal(signal.SIGINT, handler)
    assert not outcome


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_process_is_told_why_it_cannot_go_on():
    Model.from_arrays(*SQUARE)
    child = os.fork()
    if child == 0:
        try:
            Model.from_arrays(*SQUARE)
        except RuntimeError as error:
            os._exit(0 if "spawn" in str(error) else 1)
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0


def test_an_instance_plays_a_clip(renderer):
    model = scree3d.load(Path(__file__).parents[3] / "tests/formats/2/animated.scree")
    assert model.clips == [scree3d.Clip("bend", 2.0), scree3d.Clip("swell", 1.5)]
    scene, camera = Scene(), Camera.look_at([0, 3, 12], [0, 3, 0], (32, 32), ortho_height=12)
    worm = scene.add(model)

    def depth():
        return renderer.render(scene, camera, outputs=["depth"]).depth

    at_rest = depth()
    worm.play("bend", speed=2)
    scene.advance(0.4)
    played = depth()
    assert worm.time == 0.8 and (np.isfinite(played) != np.isfinite(at_rest)).sum() > 20
    assert np.isfinite(scene.trace([[0, 5, 9], [-1.7, 2.1, 9]], [0, 0, -1]).distances).tolist() == [False, True]
    worm.play(0)
    assert worm.time == 0
    worm.time = 0.8
    assert np.array_equal(depth(), played)
    worm.play(None)
    assert np.allclose(depth(), at_rest, atol=0.02)
    with pytest.raises(ValueError, match="no clip .run.*bend"):
        worm.play("run")
