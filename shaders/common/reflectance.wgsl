// What a surface does with the light that reaches it: glTF's clear coat, over its sheen, over its highlight, over its diffuse colour or
// its glass. Each passes on what it does not reflect, so a white surface gives back all light and never more.

fn fifth_power(value: f32) -> f32 {
    let square = value * value;
    return square * square * value;
}

// GGX with Smith's height-correlated masking in Hammon's approximation, less the Fresnel term.
fn highlight(n_h: f32, n_v: f32, n_l: f32, alpha: f32) -> f32 {
    let lobe = alpha / (1.0 + n_h * n_h * (alpha * alpha - 1.0));
    return lobe * lobe / PI * 0.5 / mix(2.0 * n_l * n_v, n_l + n_v, alpha);
}

// What `highlight` reflects of an even light, as the weights of the Fresnel term head-on and at grazing angles.
// A least-squares fit to its integral.
fn highlight_shares(n_v: f32, alpha: f32) -> vec2f {
    let masking = alpha / (alpha + 0.5 * n_v);
    let lost = masking * (1.1173 + n_v * (0.6401 * n_v - 2.1541) + masking * (3.1209 * n_v - 1.0823) + 0.0892 * alpha);
    let slant = 1.0 - n_v;
    let spread = masking / (2.0 - masking);
    let grazing = max(fifth_power(slant) + spread * slant * slant * (0.5662 - 1.6396 * slant + 0.1581 * spread), 0.0);
    return vec2f(1.0 - lost - grazing, grazing);
}

// Estevez and Kulla's distribution ("Production friendly microfacet sheen BRDF", 2017), with Neubelt and Pettineo's visibility.
fn sheen_lobe(n_h: f32, n_v: f32, n_l: f32, alpha: f32) -> f32 {
    return (2.0 + 1.0 / alpha) * pow(max(1.0 - n_h * n_h, 1e-6), 0.5 / alpha) / (8.0 * PI * (n_l + n_v - n_l * n_v));
}

// Likewise a fit to the integral of `sheen_lobe`.
fn sheen_share(n_v: f32, roughness: f32) -> f32 {
    let alpha = roughness * roughness;
    let slant = 1.0 - n_v;
    let at_rim = fifth_power(slant) * (1.6608 + roughness * (3.2747 * roughness - 4.9532));
    return max(alpha * (0.1626 - 0.5469 * slant + 0.9919 * slant / (alpha + 0.5 * n_v)) + at_rim, 0.0);
}

struct Lobe {
    normal: vec3f,
    n_v: f32,
    // The Fresnel term head-on, and at grazing angles.
    f0: vec3f,
    roughness: f32,
    f90: vec3f,
    // What it reflects of an even light.
    albedo: vec3f,
}

// Each colour has been dimmed by all that lies over it.
struct Reflectance {
    ray: vec3f,
    diffuse: vec3f,
    // What glass lets through.
    passing: vec3f,
    base: Lobe,
    coat: Lobe,
    sheen: vec3f,
    sheen_roughness: f32,
    sheen_albedo: vec3f,
}

// Sharper highlights would fall between the pixels.
const LEAST_ROUGHNESS = 0.05;
// Smoother sheen is a ring at the very outline.
const LEAST_SHEEN_ROUGHNESS = 0.2;

// `transmission` is the share of it that is glass.
fn reflectance_of(surface: Surface, gloss: Gloss, transmission: f32, ray: vec3f) -> Reflectance {
    var own: Reflectance;
    own.ray = ray;
    let n_v = clamp(-dot(surface.normal, ray), 1e-3, 1.0);
    var left = 1.0;
    if HAS_GLOSS {
        let coat_n_v = clamp(-dot(gloss.coat_normal, ray), 1e-3, 1.0);
        let coat_roughness = max(gloss.coat_roughness, LEAST_ROUGHNESS);
        let fresnel = gloss.coat * vec2f(PLAIN_REFLECTANCE, 1.0);
        let coat_albedo = dot(fresnel, highlight_shares(coat_n_v, coat_roughness * coat_roughness));
        own.coat = Lobe(gloss.coat_normal, coat_n_v, vec3f(fresnel.x), coat_roughness, vec3f(fresnel.y), vec3f(coat_albedo));
        left -= coat_albedo;

        own.sheen_roughness = max(gloss.sheen_roughness, LEAST_SHEEN_ROUGHNESS);
        let share = sheen_share(n_v, own.sheen_roughness);
        own.sheen = gloss.sheen * (left / max(share, 1.0));
        own.sheen_albedo = own.sheen * share;
        left -= largest(own.sheen_albedo);
    }

    let roughness = max(surface.roughness, LEAST_ROUGHNESS);
    let shares = highlight_shares(n_v, roughness * roughness);
    let color = surface.color.rgb;
    // Light that one facet of a metal hides goes on from another (Turquin, "Practical multiple scattering compensation for microfacet
    // models", 2019). In a dielectric it joins the diffuse light.
    let metal = left * surface.metallic * (1.0 + color * (1.0 / (shares.x + shares.y) - 1.0));
    let dielectric = left * (1.0 - surface.metallic);
    let f0 = metal * color + dielectric * gloss.f0;
    let f90 = metal + dielectric * gloss.f90;
    own.base = Lobe(surface.normal, n_v, f0, roughness, f90, f0 * shares.x + f90 * shares.y);
    let entering = color * (dielectric * (1.0 - largest(gloss.f0) * shares.x - gloss.f90 * shares.y));
    own.diffuse = entering * (1.0 - transmission);
    own.passing = entering * transmission;
    return own;
}

fn reflected_by(lobe: Lobe, toward: vec3f, halfway: vec3f, grazing: f32) -> vec3f {
    let n_l = saturate(dot(lobe.normal, toward));
    return mix(lobe.f0, lobe.f90, grazing) * (highlight(saturate(dot(lobe.normal, halfway)), lobe.n_v, n_l, lobe.roughness * lobe.roughness) * n_l);
}

// What is reflected to the eye of a unit of light that comes from `toward`.
fn reflected(own: Reflectance, toward: vec3f) -> vec3f {
    let halfway = normalize(toward - own.ray * 0.99999);
    let n_l = saturate(dot(own.base.normal, toward));
    let grazing = fifth_power(1.0 - saturate(-dot(halfway, own.ray)));
    var sum = own.diffuse * (n_l / PI) + reflected_by(own.base, toward, halfway, grazing);
    // Shadows are not looked up for a light behind the base.
    if HAS_GLOSS && n_l > 0.0 {
        sum += reflected_by(own.coat, toward, halfway, grazing);
        sum += own.sheen * (sheen_lobe(dot(own.base.normal, halfway), own.base.n_v, n_l, own.sheen_roughness * own.sheen_roughness) * n_l);
    }
    return sum;
}
