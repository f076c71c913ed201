//! What the colour target may show.

macro_rules! debug_views {
    ($($(#[$attribute:meta])* $variant:ident $name:literal,)*) => {
        /// What the colour target shows.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum DebugView {
            $($(#[$attribute])* $variant,)*
        }

        impl DebugView {
            /// Every view.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in lower case, as `--view` takes it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

debug_views! {
    /// The lit picture.
    #[default]
    Lit "lit",
    /// Base colour.
    Albedo "albedo",
    /// The world's normal, with x, y and z as red, green and blue.
    Normals "normals",
    /// White at the near plane and darker further off, with a band for each doubling.
    Depth "depth",
    /// Motion in red and green: grey at rest, saturated at 16 pixels a frame.
    Velocity "velocity",
    /// A colour for each triangle.
    Triangles "triangles",
    /// A colour for each cluster.
    Clusters "clusters",
    /// A colour for each instance.
    Instances "instances",
    /// The level in the LOD graph, from blue (full detail) to red (12 or coarser).
    Lod "lod",
    /// Blue for the compute rasteriser, orange for the hardware's.
    Raster "raster",
    /// Triangles rasterised at each pixel, from blue (1) to red (8 or more).
    Overdraw "overdraw",
    /// A colour for each material.
    Materials "materials",
    /// A colour for each page in the pool.
    Pages "pages",
    /// The fraction of the texture coordinates, in red and green.
    Uvs "uvs",
    /// Lit clay, with the edges of the triangles that are drawn.
    Wireframe "wireframe",
    /// Lit, and coloured by the world's y: see [`ViewSettings::heights`](crate::ViewSettings::heights).
    Height "height",
    /// Lit, with one matt grey for all solid surfaces.
    Clay "clay",
}

impl DebugView {
    pub(crate) fn replaces_materials(self) -> bool {
        matches!(self, Self::Wireframe | Self::Height | Self::Clay)
    }

    pub(crate) fn is_lit(self) -> bool {
        self == Self::Lit || self.replaces_materials()
    }
}
