"""Renders meshes of any size into numpy, without a display.

    model = scree3d.load("chair.glb")
    picture = scree3d.Renderer().render(model, scree3d.Camera.look_at([2, 1, 3], [0, 0, 0]))
    picture.rgba, picture.depth, picture.normals, picture.albedo, picture.ids
"""

from .cameras import Camera
from .models import Clip, Hits, Instance, Model, Scene, load
from .rendering import Batch, Picture, Renderer

__all__ = ["Batch", "Camera", "Clip", "Hits", "Instance", "Model", "Picture", "Renderer", "Scene", "load"]
