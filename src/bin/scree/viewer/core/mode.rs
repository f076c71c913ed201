//! What a click does.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Select,
    Measure,
    Section,
    Sun,
    Modelling,
    Foliage,
    Sculpt,
}

/// What the next node that is clicked becomes for the selected one.
#[derive(Clone, Copy, PartialEq)]
pub enum Awaited {
    Parent,
    Effector,
}
