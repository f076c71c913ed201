// The shapes of what <scree-viewer> takes and gives. Points are in the scene's world, which has +Y up.

/** @typedef {[number, number, number]} Vector */

/** @typedef {'loading' | 'streaming' | 'settled' | 'error'} State */

/**
 * @typedef {object} Camera
 * @property {Vector} eye
 * @property {Vector} target
 * @property {Vector | null} [up]
 * @property {number | null} [fov] The vertical field of view in degrees; 60 if it is left out.
 * @property {number | null} [height] Makes it orthographic, showing this height.
 * @property {number | null} [near]
 */

/**
 * A plane that keeps the points `p` with `normal · p <= distance`.
 * @typedef {object} Section
 * @property {Vector} normal
 * @property {number} distance
 */

/**
 * @typedef {object} Part
 * @property {string} name May be empty, and need not be unique.
 * @property {number | null} parent The number of an earlier part.
 * @property {boolean} visible
 */

/**
 * @typedef {object} Picked
 * @property {Vector} point On the surface at full detail.
 * @property {Vector} coordinates The same in the coordinates of the model's file.
 * @property {string} text Those, as finely as they are known.
 * @property {number} part
 * @property {string[]} names Of the part, and of those above it.
 */

/** @typedef {'point' | 'distance' | 'path' | 'angle' | 'area'} Tool */

/**
 * @typedef {object} Measurement
 * @property {string} name
 * @property {Tool | 'note'} kind
 * @property {Vector[]} points
 * @property {number | null} value A length, an area, or an angle in degrees.
 * @property {string} text What stands beside it in the picture.
 * @property {string} note
 */

/**
 * @typedef {object} Bookmark
 * @property {string} name
 * @property {Camera} camera
 */

/**
 * @typedef {object} Clip
 * @property {string} name What chooses it. For one without a name of its own, that is its number.
 * @property {number} duration In seconds.
 */

/**
 * @typedef {object} Bounds
 * @property {Vector} min
 * @property {Vector} max
 */

/**
 * Of the latest frame that has finished.
 * @typedef {object} Statistics
 * @property {number} frames How many came before it.
 * @property {number} sourceTriangles
 * @property {number} triangles Those that were drawn.
 * @property {number} errorPx The error in force. It is above 1 while the pool is too small, or a page cannot be read.
 * @property {number} geometryBytes On the GPU.
 * @property {number} textureBytes On the GPU.
 */

export {};
