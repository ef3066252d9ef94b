// A two-sided headlight, like the volume's. Lines and points have no normal and stay unlit.
in vec3 albedo;
in vec3 eye_normal;
in vec3 sight;
out vec4 color;

void main()
{
    vec3 lit = albedo;
    if (eye_normal != vec3(0)) {
        float facing = abs(dot(normalize(eye_normal), normalize(sight)));
        // The highlight scales with the colour, so that black is black.
        float gloss = 0.3 * max(albedo.r, max(albedo.g, albedo.b));
        lit = albedo * (0.25 + 0.75 * facing) + gloss * pow(facing, 40.0);
    }
    color = vec4(lit, 1);
}
