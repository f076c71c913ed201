//! Steering the camera, pointing at things and choosing clips. It knows no window and no scene, since the web's viewer compiles it too.

pub mod aim;
pub mod clips;
pub mod color_pass;
pub mod cover;
pub mod figure;
pub mod pace;
pub mod probe;
pub mod projector;
pub mod rig;
